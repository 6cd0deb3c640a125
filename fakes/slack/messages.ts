// How a message is stored. Every post, turn and seeded message comes through here.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { first, type Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { keptMetadata } from "./content.ts";
import { describeFile, fileFields, type SlackFile } from "./file-rows.ts";
import { type Linking, rewrittenOf } from "./rewriting.ts";
import {
  assistantThreads,
  botId,
  type Channel,
  isReply,
  type Message,
  messageAt,
  messages,
  micros,
  tsAt,
} from "./tables.ts";
import { type Content, content, conversationsOf, messageName, place, placeOf, wordsOf } from "./words.ts";

const MAX_STORED_TEXT = 40_000;

export const posted = defineEffect({
  kind: "slack.message.post",
  data: z.object({
    ...place,
    ...content,
    files: z.array(z.object(fileFields)).optional(),
    thread_ts: z.string().optional(),
    username: z.string().optional(),
    ts: z.string(),
  }),
  // Two posts that differ only in metadata look the same to the people who read them.
  generated: ["ts", "metadata"],
  exempt: ["files.*.sha256"],
  says: wordsOf,
  answers: conversationsOf,
  stands({ channel, ts }, tables) {
    const message = messageAt(tables, channel, ts);
    return message !== undefined && message.subtype !== "tombstone";
  },
});

export const edited = defineEffect({
  kind: "slack.message.update",
  data: z.object({ channel: z.string(), ts: z.string(), ...content, previous_text: z.string() }),
  exempt: ["previous_text"],
  says: wordsOf,
  revises: ({ channel, ts, text, previous_text }) => ({
    record: messageName(channel, ts),
    changes: { text: { from: previous_text, to: text } },
  }),
});

export interface Draft extends Content {
  user: string;
  ts?: string;
  thread_ts?: string;
  reply_broadcast?: boolean;
  username?: string;
  icons?: Fields;
  linking?: Linking;
  files?: SlackFile[];
  /** Stored on the message as they are. */
  extra?: Partial<Message>;
}

function nextTs(tx: Tx, channel: string): string {
  const latest = first(tx.scan(messages, "all", { prefix: [channel], reverse: true }));
  return tsAt(Math.max(tx.now * 1000, latest ? micros(latest.ts) : 0) + 100);
}

/** A reply to a reply joins the root's thread. That is from memory, not verified. */
export function rootOf(tables: Tables, channel: string, ts: string): Message | undefined {
  const named = messageAt(tables, channel, ts);
  return named?.thread_ts ? messageAt(tables, channel, named.thread_ts) : named;
}

export function hasReplied(tables: Tables, root: Message, user: string): boolean {
  return first(tables.scan(messages, "repliers", { prefix: [root.channel, root.ts, user] })) !== undefined;
}

function countReply(tx: Tx, root: Message, user: string, ts: string): void {
  const { reply_count = 0, reply_users = [] } = root;
  tx.put(messages, {
    ...root,
    thread_ts: root.ts,
    reply_count: reply_count + 1,
    reply_users: reply_users.includes(user) ? reply_users : [...reply_users, user],
    latest_reply: ts,
  });
  // As documented, the app's reply clears its status.
  const thread = tx.get(assistantThreads, `${root.channel}/${root.ts}`);
  if (thread?.status && user === botId(tx)) tx.put(assistantThreads, { ...thread, status: "" });
}

/** Stores a message and emits nothing. */
export function store(tx: Tx, channel: Channel, draft: Draft): Message {
  const { user, blocks, attachments, username, icons, ts = nextTs(tx, channel.id) } = draft;
  const root = draft.thread_ts ? rootOf(tx, channel.id, draft.thread_ts) : undefined;
  if (draft.thread_ts && draft.thread_ts !== ts && !root) {
    tx.warn(
      `thread_ts ${draft.thread_ts} names no message in ${channel.id}, so the Slack post went to the channel itself`,
    );
  }
  if (root && !draft.extra?.hidden) countReply(tx, root, user, ts);
  const text = draft.text.slice(0, MAX_STORED_TEXT);
  const optional = withoutUndefined({
    blocks,
    attachments,
    username,
    icons,
    metadata: keptMetadata(tx, draft.metadata),
    rewritten: rewrittenOf(tx, { text, blocks }, draft.linking),
    file_ids: draft.files?.map(({ id }) => id),
    thread_ts: root?.ts,
    parent_user_id: root?.user,
    subtype: root && draft.reply_broadcast ? "thread_broadcast" : undefined,
  });
  return tx.put(messages, { channel: channel.id, ts, user, text, ...optional, ...draft.extra });
}

/** The effect has what was sent, whatever Slack made of it. */
export function emitPost(
  tx: Tx,
  channel: Channel,
  message: Message,
  sent: Content & Pick<Draft, "files">,
): void {
  const { text, blocks, attachments, metadata } = sent;
  const { ts, username } = message;
  const files = sent.files?.map((file) => describeFile(tx, file));
  const thread_ts = isReply(message) ? message.thread_ts : undefined;
  const optional = withoutUndefined({ blocks, attachments, metadata, files, username, thread_ts });
  tx.emit(posted, { ...placeOf(channel), text, ...optional, ts });
}

export function post(tx: Tx, channel: Channel, draft: Draft): Message {
  const message = store(tx, channel, draft);
  emitPost(tx, channel, message, draft);
  return message;
}

/** A line that Slack itself writes about what a user did. It is in the history, and is nobody's post. */
export function announce(tx: Tx, channel: Channel, user: string, subtype: string, text: string): void {
  store(tx, channel, { user, text, extra: { subtype, origin: "slack" } });
}

function uncountReply(tx: Tx, root: Message, user: string): void {
  const { thread_ts: _thread, latest_reply: _latest, reply_count = 1, reply_users = [], ...alone } = root;
  const latest = first(tx.scan(messages, "replies", { prefix: [root.channel, root.ts], reverse: true }));
  if (!latest) {
    tx.put(messages, root.subtype === "tombstone" ? { ...alone, hidden: "deleted" } : alone);
    return;
  }
  tx.put(messages, {
    ...root,
    reply_count: reply_count - 1,
    reply_users: hasReplied(tx, root, user) ? reply_users : reply_users.filter((one) => one !== user),
    latest_reply: latest.ts,
  });
}

export function erase(tx: Tx, message: Message): void {
  const { channel, ts, user, reply_count, reply_users, latest_reply } = message;
  if (reply_count) {
    // The replies stay, under a placeholder (from memory).
    const thread = { thread_ts: ts, reply_count, reply_users, latest_reply };
    const placeholder = { user: "USLACKBOT", text: "This message was deleted.", subtype: "tombstone" };
    tx.put(messages, { channel, ts, ...placeholder, ...thread, origin: "slack" });
    return;
  }
  tx.put(messages, { channel, ts, user, text: "", hidden: "deleted" });
  const root = isReply(message) ? messageAt(tx, channel, message.thread_ts) : undefined;
  if (root) uncountReply(tx, root, user);
}
