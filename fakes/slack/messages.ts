// How a message is stored and shown. Every post and every turn comes through here.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import { defineEffect } from "../../world/effect.ts";
import type { Fields } from "../../world/entry.ts";
import { first, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../seeding.ts";
import { APP, botId, type Channel, type Message, messageAt, messages, micros, TEAM, tsAt } from "./tables.ts";

export function threadName(channel: string, threadTs: string): string {
  return `Slack thread ${channel}/${threadTs}`;
}

export function channelName(channel: string): string {
  return `Slack channel ${channel}`;
}

/** The words in blocks and attachments. */
function wordsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    typeof inner === "string" && ["text", "title", "pretext", "value"].includes(key)
      ? [inner]
      : wordsIn(inner),
  );
}

export const content = {
  text: z.string(),
  blocks: z.array(z.unknown()).optional(),
  attachments: z.array(z.unknown()).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
};

export function wordsOf({ text, blocks, attachments }: z.output<z.ZodObject<typeof content>>): string {
  return [text, ...wordsIn([blocks, attachments])].filter(Boolean).join("\n");
}

export const posted = defineEffect({
  kind: "slack.message.post",
  data: z.object({
    channel: z.string(),
    channel_name: z.string().optional(),
    ...content,
    thread_ts: z.string().optional(),
    username: z.string().optional(),
    ts: z.string(),
  }),
  // Two posts that differ only in metadata look the same to the people who read them.
  generated: ["ts", "metadata"],
  says: wordsOf,
  answers: ({ channel, thread_ts }) => [
    channelName(channel),
    ...(thread_ts ? [threadName(channel, thread_ts)] : []),
  ],
});

export interface Draft extends z.output<z.ZodObject<typeof content>> {
  user: string;
  ts?: string;
  thread_ts?: string;
  reply_broadcast?: boolean;
  username?: string;
  /** Stored on the message as they are. */
  extra?: Fields;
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

export function post(tx: Tx, channel: Channel, draft: Draft): Message {
  const { user, text, blocks, attachments, metadata, username, ts = nextTs(tx, channel.id) } = draft;
  const root = draft.thread_ts ? rootOf(tx, channel.id, draft.thread_ts) : undefined;
  if (draft.thread_ts && !root) {
    tx.warn(
      `thread_ts ${draft.thread_ts} names no message in ${channel.id}, so the Slack post went to the channel itself`,
    );
  }
  if (root) {
    const reply_users = [...new Set([...(root.reply_users ?? []), user])];
    tx.put(messages, {
      ...root,
      thread_ts: root.ts,
      reply_count: (root.reply_count ?? 0) + 1,
      reply_users,
      latest_reply: ts,
    });
  }
  const sent = withoutUndefined({ text, blocks, attachments, metadata, username, thread_ts: root?.ts, ts });
  tx.emit(posted, { channel: channel.id, ...(channel.name ? { channel_name: channel.name } : {}), ...sent });
  const subtype = root && draft.reply_broadcast ? "thread_broadcast" : undefined;
  const inThread = withoutUndefined({ parent_user_id: root?.user, subtype });
  return tx.put(messages, { channel: channel.id, user, ...sent, ...inThread, ...draft.extra });
}

/** Without `withPayload`, metadata shows only its type, as it does without `include_all_metadata`. */
export function showMessage(tables: Tables, message: Message, withPayload = true): Fields {
  const { channel: _channel, metadata, ...fields } = message;
  // As recorded, a bot's post has no subtype, whatever the documentation's example shows.
  const bot_profile = {
    id: APP.botId,
    app_id: APP.id,
    name: APP.name,
    icons: {},
    deleted: false,
    updated: 0,
    team_id: TEAM.id,
  };
  return {
    type: "message",
    team: TEAM.id,
    ...(message.user === botId(tables) ? { bot_id: APP.botId, app_id: APP.id, bot_profile } : {}),
    ...fields,
    ...(message.reply_users
      ? { reply_users_count: message.reply_users.length, subscribed: false, is_locked: false }
      : {}),
    ...(metadata ? { metadata: withPayload ? metadata : { event_type: metadata.event_type } } : {}),
  };
}
