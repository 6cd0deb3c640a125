import { z } from "zod";
import { type Path, SpecError } from "../../rules/match/spec-error.ts";
import { Chance } from "../../world/chance.ts";
import type { Tx } from "../../world/transaction.ts";
import { missing, overridesOf, refuseRepeats, withoutUndefined } from "../seeding.ts";
import { addChannel, CHANNEL_DEFAULTS, findChannel } from "./channels.ts";
import { content, post } from "./messages.ts";
import { APP, type Channel, channels, messageAt, newId, tsAt, users, workspace } from "./tables.ts";
import { addUser, somePerson, USER_DEFAULTS } from "./users.ts";

const text = z.string().optional();
export const ts = z
  .string()
  .regex(/^\d+(\.\d{1,6})?$/, "expected a Slack timestamp such as 1767225600.000100")
  .optional();

const user = z.strictObject({
  ...overridesOf(USER_DEFAULTS),
  id: text,
  name: text,
  real_name: text,
  email: text,
  phone: text,
  title: text,
  is_bot: z.boolean().optional(),
  profile: z.record(z.string(), z.unknown()).optional(),
});

const channel = z.strictObject({
  ...overridesOf(CHANNEL_DEFAULTS),
  id: text,
  name: z
    .string()
    .transform((name) => name.replace(/^#/, ""))
    .optional(),
  members: z.array(z.string()).optional(),
  is_im: z.boolean().optional(),
  user: text,
  topic: text,
  purpose: text,
  created: z.int().optional(),
});

const message = z.strictObject({
  channel: z.string(),
  user: text,
  ...content,
  text: z.string().default(""),
  ts,
  thread_ts: ts,
  subtype: text,
  bot_id: text,
  username: text,
  reactions: z
    .array(z.strictObject({ name: z.string(), users: z.array(z.string()), count: z.int() }))
    .optional(),
});

export const slackSeed = z.strictObject({
  bot_user_id: z.string().default("UBOT"),
  users: z.array(user).default([]),
  channels: z.array(channel).default([]),
  messages: z.array(message).default([]),
});

export type SlackSeed = z.output<typeof slackSeed>;

/** Made from the name alone, so that a rule which names a channel can be read before the world exists. */
function idForName(name: string): string {
  return `C0${new Chance(name).hex(9).toUpperCase()}`;
}

/** The id that a rule means by a channel's id, name or `#name`. */
export function channelIdFor(seed: SlackSeed, reference: string): string {
  const name = reference.replace(/^#/, "");
  if (seed.channels.some((one) => one.id === reference) || /^[A-Z][A-Z\d_]*$/.test(reference))
    return reference;
  const named = seed.channels.find((one) => one.name === name);
  if (!named && seed.channels.length > 0) {
    return missing(
      "channel",
      reference,
      seed.channels.flatMap((one) => [one.id ?? [], one.name ?? []].flat()),
      [],
    );
  }
  return named?.id ?? idForName(name);
}

/** The user with this id, name or email, who is added if new. */
export function person(tx: Tx, who: string | undefined): string {
  if (who === undefined) return somePerson(tx).id;
  const known = [...tx.scan(users, "id")].find((one) => [one.id, one.name, one.profile.email].includes(who));
  return (known ?? addUser(tx, { id: who })).id;
}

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

export function plant(tx: Tx, seed: SlackSeed): void {
  refuseRepeats(seed.users, "id", ["users"]);
  refuseRepeats(seed.channels, "id", ["channels"]);
  refuseRepeats(seed.channels, "name", ["channels"]);
  tx.put(workspace, { bot_user_id: seed.bot_user_id });
  addUser(tx, { id: seed.bot_user_id, name: APP.name, is_bot: true });
  for (const { email, phone, title, id = newId(tx, "U"), ...fields } of seed.users) {
    const profile = { ...withoutUndefined({ email, phone, title }), ...fields.profile };
    addUser(tx, { is_bot: id === seed.bot_user_id, ...withoutUndefined(fields), id, profile });
  }
  for (const one of seed.channels) {
    const name = one.name ?? (one.is_im ? undefined : one.id?.toLowerCase());
    addChannel(tx, withoutUndefined({ ...one, name, id: one.id ?? (name && idForName(name)) }));
  }
  if (seed.channels.length === 0) addChannel(tx, { id: idForName("general"), name: "general" });

  for (const [
    index,
    { channel: reference, subtype, bot_id, username, reactions, ...one },
  ] of seed.messages.entries()) {
    const target = namedChannel(tx, seed, reference, ["messages", index, "channel"]);
    if (one.ts && messageAt(tx, target.id, one.ts)) {
      throw new SpecError(["messages", index, "ts"], `ts ${one.ts} is used twice in ${reference}`);
    }
    if (one.thread_ts && one.thread_ts !== one.ts && !messageAt(tx, target.id, one.thread_ts)) {
      throw new SpecError(
        ["messages", index, "thread_ts"],
        `no earlier message in ${reference} has ts ${one.thread_ts}`,
      );
    }
    // A second apart, with the last one just before the world starts.
    const at = one.ts ?? tsAt((tx.now - 1000 * (seed.messages.length - index)) * 1000 + 100);
    const extra = withoutUndefined({ subtype, bot_id, username, reactions });
    post(tx, target, { ...one, ts: at, user: person(tx, one.user), extra });
  }
}
