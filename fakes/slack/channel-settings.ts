// Creating a channel and changing its name, topic, purpose and archiving.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { changesBetween, changesSchema } from "../shared/changes.ts";
import {
  addChannel,
  channelNamed,
  idForName,
  isDirect,
  isGeneral,
  joinedChannel,
  visibleChannel,
  writableChannel,
} from "./access.ts";
import { flag, slackError, textual } from "./arguments.ts";
import { settingsName, showChannel } from "./channels.ts";
import { announce } from "./messages.ts";
import { defineMethod, type Method } from "./method.ts";
import { userById } from "./people.ts";
import { MANAGE_CHANNELS } from "./scopes.ts";
import { type Channel, channels, secondsNow } from "./tables.ts";
import { place, placeOf } from "./words.ts";

const MAX_NAME = 80;
const MAX_TOPIC = 250;

export function notDirect(channel: Channel): Channel {
  if (isDirect(channel)) throw slackError("method_not_supported_for_channel_type");
  return channel;
}

function checkName(tx: Tx, name: string, own?: Channel): void {
  if (name === "") throw slackError("invalid_name_required");
  if (name.length > MAX_NAME) throw slackError("invalid_name_maxlength");
  if (/[^\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]/u.test(name)) throw slackError("invalid_name_specials");
  if (/^[_-]+$/.test(name)) throw slackError("invalid_name_punctuation");
  const holder = channelNamed(tx, name);
  if (holder && holder.id !== own?.id) throw slackError("name_taken");
}

const created = defineEffect({
  kind: "slack.channel.create",
  data: z.object({ ...place, name: z.string(), is_private: z.boolean() }),
  generated: ["channel"],
});

const create = defineMethod({
  name: "conversations.create",
  scopes: MANAGE_CHANNELS,
  effects: [created],
  input: { name: textual, is_private: flag },
  run(tx, { name, is_private = false }, me) {
    checkName(tx, name);
    const id = tx.get(channels, idForName(name)) ? undefined : idForName(name);
    const channel = addChannel(tx, { id, name, is_private, creator: me, members: [me] });
    announce(tx, channel, me, "channel_join", `<@${me}> has joined the channel`);
    tx.emit(created, { ...placeOf(channel), name, is_private });
    return { channel: showChannel(tx, channel, me) };
  },
});

const SETTINGS = { name: z.string(), topic: z.string(), purpose: z.string() };

const updated = defineEffect({
  kind: "slack.channel.update",
  data: z.object({ ...place, changes: changesSchema(SETTINGS) }),
  exempt: ["changes.*.from"],
  says: ({ changes }) => [changes.topic?.to, changes.purpose?.to].filter(Boolean).join("\n"),
  revises: ({ channel, changes }) => ({ record: settingsName(channel), changes }),
});

function revise(tx: Tx, before: Channel, fields: Partial<Channel>): Channel {
  const after = tx.put(channels, { ...before, ...fields });
  const blank = { topic: "", purpose: "" };
  const changes = changesBetween({ ...blank, ...before }, { ...blank, ...after }, [
    "name",
    "topic",
    "purpose",
  ]);
  tx.emit(updated, { ...placeOf(after), changes });
  return after;
}

const rename = defineMethod({
  name: "conversations.rename",
  scopes: MANAGE_CHANNELS,
  target: ["channel"],
  effects: [updated],
  unverified: ["Anyone may rename a seeded channel that names no creator."],
  input: { channel: z.string(), name: textual },
  run(tx, { channel: id, name }, me) {
    const before = notDirect(writableChannel(tx, id, me));
    const mayRename = tx.by === "person" || (before.creator || me) === me || userById(tx, me)?.is_admin;
    if (!mayRename) throw slackError("not_authorized");
    checkName(tx, name, before);
    const previous_names = [before.name, before.previous_names ?? []].flat().filter((old) => old !== name);
    const channel = revise(tx, before, { name, previous_names, is_general: isGeneral(before) });
    const words = `<@${me}> has renamed the channel from "${before.name}" to "${name}"`;
    if (name !== before.name) announce(tx, channel, me, "channel_name", words);
    return { channel: showChannel(tx, channel, me) };
  },
});

function setter(name: string, field: "topic" | "purpose"): Method {
  return defineMethod({
    name,
    scopes: [...MANAGE_CHANNELS, "channels:write.topic", "groups:write.topic"],
    target: ["channel"],
    effects: [updated],
    unverified: [`The ${field} is read back as it was sent, without the rewriting that a message gets.`],
    input: { channel: z.string(), ...({ [field]: textual } as Record<typeof field, typeof textual>) },
    run(tx, { channel: id, [field]: value }, me) {
      const before = writableChannel(tx, id, me);
      if ([...value].length > MAX_TOPIC) throw slackError("too_long");
      const set_by = { ...before.set_by, [field]: { creator: me, last_set: secondsNow(tx) } };
      const channel = revise(tx, before, { [field]: value, set_by });
      if (value !== (before[field] ?? ""))
        announce(tx, channel, me, `channel_${field}`, `<@${me}> set the channel ${field}: ${value}`);
      return { channel: showChannel(tx, channel, me) };
    },
  });
}

const archived = defineEffect({ kind: "slack.channel.archive", data: z.object(place), repeatable: true });
const restored = defineEffect({
  kind: "slack.channel.unarchive",
  data: z.object(place),
  repeatable: true,
});

const archive = defineMethod({
  name: "conversations.archive",
  scopes: MANAGE_CHANNELS,
  target: ["channel"],
  effects: [archived],
  unverified: ["An archived channel keeps its members."],
  input: { channel: z.string() },
  run(tx, input, me) {
    const channel = notDirect(joinedChannel(tx, input.channel, me));
    if (channel.is_archived) throw slackError("already_archived");
    if (isGeneral(channel)) throw slackError("cant_archive_general");
    announce(tx, channel, me, "channel_archive", `<@${me}> archived the channel`);
    tx.emit(archived, placeOf(tx.put(channels, { ...channel, is_archived: true })));
    return {};
  },
});

const unarchive = defineMethod({
  name: "conversations.unarchive",
  scopes: MANAGE_CHANNELS,
  target: ["channel"],
  effects: [restored],
  unverified: ["It takes a bot token, which Slack may refuse."],
  input: { channel: z.string() },
  run(tx, input, me) {
    const channel = notDirect(visibleChannel(tx, input.channel, me));
    if (!channel.is_archived) throw slackError("not_archived");
    announce(tx, channel, me, "channel_unarchive", `<@${me}> un-archived the channel`);
    tx.emit(restored, placeOf(tx.put(channels, { ...channel, is_archived: false })));
    return {};
  },
});

export const channelSettingMethods = [
  create,
  rename,
  setter("conversations.setTopic", "topic"),
  setter("conversations.setPurpose", "purpose"),
  archive,
  unarchive,
];
