import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import { unsupported } from "../../../../world/failure.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { flag } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import { readableChannel, writableChannel } from "../channels/access.ts";
import { defineMethod } from "../method.ts";
import { type Message, messages } from "../tables.ts";
import { permalinkOf, readMessage } from "./show.ts";
import { requireMessage } from "./store.ts";

export const itemFields = { channel: z.string().optional(), timestamp: looseText.optional() };
const legacyItemFields = { file: z.string().optional(), file_comment: z.string().optional() };

/** Finds the message that a reaction or a pin is about. */
export function requireItem(
  tx: Tx,
  input: Partial<Record<keyof typeof itemFields | keyof typeof legacyItemFields, string>>,
  me: string,
  requireChannel = writableChannel,
): Message {
  if (input.file || input.file_comment) throw unsupported("Slack's reactions to a file or a file's comment");
  if (!input.channel || !input.timestamp) throw slackError("no_item_specified");
  return requireMessage(tx, requireChannel(tx, input.channel, me), input.timestamp);
}

// Slack refuses the same reaction twice, so a second such effect follows a removal and is no duplicate.
const reaction = {
  data: z.object({ channel: z.string(), ts: z.string(), name: z.string() }),
  repeatable: true,
};
const added = defineEffect({ kind: "slack.reaction.add", ...reaction });
const removed = defineEffect({ kind: "slack.reaction.remove", ...reaction });

function reactorsOf(message: Message, name: string): string[] {
  if (!/^[\w+'-]+(::skin-tone-[2-6])?$/.test(name)) throw slackError("invalid_name");
  return message.reactions?.find((entry) => entry.name === name)?.users ?? [];
}

function setReactors(tx: Tx, target: Message, name: string, users: string[]): void {
  const { reactions: before = [], ...message } = target;
  const byName = new Map(before.map((entry) => [entry.name, entry]));
  if (users.length > 0) byName.set(name, { name, users, count: users.length });
  else byName.delete(name);
  tx.put(messages, byName.size > 0 ? { ...message, reactions: [...byName.values()] } : message);
}

const add = defineMethod({
  name: "reactions.add",
  tool: "slack_add_reaction",
  scopes: ["reactions:write"],
  target: ["channel", "timestamp"],
  effects: [added],
  unverified: ["Any well-formed name is taken for an emoji, and two names of one emoji are two reactions."],
  input: { channel: z.string(), timestamp: looseText, name: z.string() },
  run(tx, { name, ...item }, me) {
    const message = requireItem(tx, item, me);
    const before = reactorsOf(message, name);
    if (before.includes(me)) throw slackError("already_reacted");
    setReactors(tx, message, name, [...before, me]);
    tx.emit(added, { channel: message.channel, ts: message.ts, name });
  },
});

const remove = defineMethod({
  name: "reactions.remove",
  scopes: ["reactions:write"],
  target: ["channel", "timestamp"],
  effects: [removed],
  input: { ...itemFields, ...legacyItemFields, name: z.string() },
  run(tx, { name, ...item }, me) {
    const message = requireItem(tx, item, me);
    const before = reactorsOf(message, name);
    if (!before.includes(me)) throw slackError("no_reaction");
    const remaining = before.filter((user) => user !== me);
    setReactors(tx, message, name, remaining);
    tx.emit(removed, { channel: message.channel, ts: message.ts, name });
  },
});

const get = defineMethod({
  name: "reactions.get",
  scopes: ["reactions:read"],
  target: ["channel", "timestamp"],
  input: { ...itemFields, ...legacyItemFields, full: flag },
  run(tx, item, me) {
    const message = requireItem(tx, item, me, readableChannel);
    const shown = { ...readMessage(tx, message, me), permalink: permalinkOf(message) };
    return { type: "message", channel: message.channel, message: shown };
  },
});

export const reactionMethods = [add, remove, get];
