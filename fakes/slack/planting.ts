// Writing a seed into the tables.
import { type Path, SpecError } from "../../rules/match/spec-error.ts";
import type { Tx } from "../../world/transaction.ts";
import { missing, refuseRepeats, withoutUndefined } from "../shared/seeding.ts";
import { addChannel, findChannel, idForName } from "./access.ts";
import { addBookmark } from "./bookmarks.ts";
import { addFile, fileContents, files, recordShare, type SlackFile } from "./file-rows.ts";
import { store } from "./messages.ts";
import { addUser, findUser, person } from "./people.ts";
import { pin } from "./pins.ts";
import type { SlackSeed } from "./seed.ts";
import { APP, type Channel, channels, messageAt, newId, tsAt, users, workspace } from "./tables.ts";
import { addUsergroup } from "./usergroups.ts";
import { triggers } from "./view-rows.ts";

type SeededMessage = SlackSeed["messages"][number];

/** With no channels in the seed, any name is taken for a new channel. With some, another name is a slip. */
export function namedChannel(tx: Tx, seed: SlackSeed, reference: string, path: Path): Channel {
  const known = findChannel(tx, reference);
  if (known) return known;
  if (seed.channels.length > 0) {
    const names = [...tx.scan(channels, "position")].flatMap((one) => [one.id, one.name ?? one.id]);
    return missing("channel", reference, names, path);
  }
  const name = reference.replace(/^#/, "").toLowerCase();
  return addChannel(
    tx,
    /^[CG][A-Z\d_]+$/.test(reference) ? { id: reference, name } : { id: idForName(name), name },
  );
}

function seededUser(tx: Tx, who: string, path: Path): string {
  const everyone = (): string[] => [...tx.scan(users, "id")].flatMap(({ id, name }) => [id, name]);
  return findUser(tx, who)?.id ?? missing("user", who, everyone(), path);
}

function plantUsers(tx: Tx, seed: SlackSeed): void {
  refuseRepeats(seed.users, "id", ["users"]);
  addUser(tx, { id: seed.bot_user_id, name: APP.name, is_bot: true });
  for (const { email, phone, title, id = newId(tx, "U"), ...fields } of seed.users) {
    const profile = { ...withoutUndefined({ email, phone, title }), ...fields.profile };
    addUser(tx, { is_bot: id === seed.bot_user_id, ...withoutUndefined(fields), id, profile });
  }
}

function plantChannels(tx: Tx, seed: SlackSeed): void {
  refuseRepeats(seed.channels, "id", ["channels"]);
  refuseRepeats(seed.channels, "name", ["channels"]);
  for (const { bookmarks = [], ...one } of seed.channels) {
    const name = one.name ?? (one.is_im ? undefined : one.id?.toLowerCase());
    const { id } = addChannel(
      tx,
      withoutUndefined({ ...one, name, id: one.id ?? (name && idForName(name)) }),
    );
    for (const bookmark of bookmarks) addBookmark(tx, { ...bookmark, channel_id: id }, seed.bot_user_id);
  }
  if (seed.channels.length === 0) addChannel(tx, { id: idForName("general"), name: "general" });
}

function plantFile(
  tx: Tx,
  seeded: NonNullable<SeededMessage["files"]>[number],
  user: string,
  path: Path,
): SlackFile {
  const { content = "", base64, ...fields } = seeded;
  if (fields.id && tx.get(files, fields.id))
    throw new SpecError([...path, "id"], `id ${fields.id} is used twice`);
  const bytes = base64 === undefined ? Buffer.from(content) : Buffer.from(base64, "base64");
  const file = addFile(tx, { ...fields, user, size: bytes.length, stage: "complete" });
  tx.put(fileContents, { id: file.id, base64: bytes.toString("base64") });
  return file;
}

function plantMessage(tx: Tx, seed: SlackSeed, seeded: SeededMessage, index: number): void {
  const { channel: reference, subtype, bot_id, username, reactions, pinned, ...one } = seeded;
  const path = ["messages", index];
  const channel = namedChannel(tx, seed, reference, [...path, "channel"]);
  if (one.ts && messageAt(tx, channel.id, one.ts))
    throw new SpecError([...path, "ts"], `ts ${one.ts} is used twice in ${reference}`);
  if (one.thread_ts && one.thread_ts !== one.ts && !messageAt(tx, channel.id, one.thread_ts))
    throw new SpecError([...path, "thread_ts"], `no earlier message in ${reference} has ts ${one.thread_ts}`);
  // A second apart, with the last one just before the world starts.
  const ts = one.ts ?? tsAt((tx.now - 1000 * (seed.messages.length - index)) * 1000 + 100);
  const user = person(tx, one.user);
  const attached = one.files?.map((file, at) => plantFile(tx, file, user, [...path, "files", at]));
  const extra = withoutUndefined({ subtype, bot_id, username, reactions, metadata: one.metadata });
  const message = store(tx, channel, { ...one, metadata: undefined, ts, user, files: attached, extra });
  recordShare(tx, message);
  if (pinned) pin(tx, message, user);
}

function plantUsergroups(tx: Tx, { usergroups = [], bot_user_id }: SlackSeed): void {
  for (const field of ["id", "name", "handle"] as const) refuseRepeats(usergroups, field, ["usergroups"]);
  for (const [index, group] of usergroups.entries()) {
    const members = group.users?.map((who, at) => seededUser(tx, who, ["usergroups", index, "users", at]));
    addUsergroup(tx, { ...withoutUndefined({ ...group, users: members }), created_by: bot_user_id });
  }
}

function plantTriggers(tx: Tx, seeded: SlackSeed["triggers"] = []): void {
  refuseRepeats(seeded, "id", ["triggers"]);
  for (const [index, { id, user: who, expired }] of seeded.entries()) {
    const user = who === undefined ? person(tx, who) : seededUser(tx, who, ["triggers", index, "user"]);
    tx.put(triggers, { id, user, ...(expired ? { expires_at: 0 } : {}) });
  }
}

function plantSettings(tx: Tx, seed: SlackSeed): void {
  const { bot_user_id, scopes, emoji, stream_timeout_ms } = seed;
  refuseRepeats(seed.webhooks ?? [], "id", ["webhooks"]);
  const webhooks = seed.webhooks?.map((webhook, index) => ({
    ...webhook,
    channel: namedChannel(tx, seed, webhook.channel, ["webhooks", index, "channel"]).id,
  }));
  const token_user_id = seed.token_user_id && seededUser(tx, seed.token_user_id, ["token_user_id"]);
  tx.put(
    workspace,
    withoutUndefined({ bot_user_id, token_user_id, scopes, emoji, webhooks, stream_timeout_ms }),
  );
}

export function plant(tx: Tx, seed: SlackSeed): void {
  plantUsers(tx, seed);
  plantChannels(tx, seed);
  plantSettings(tx, seed);
  plantUsergroups(tx, seed);
  plantTriggers(tx, seed.triggers);
  for (const [index, message] of seed.messages.entries()) plantMessage(tx, seed, message, index);
}
