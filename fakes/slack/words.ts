// What effects hold of a message, and how the checks find its words and its conversation.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Channel } from "./tables.ts";

export const content = {
  text: z.string(),
  blocks: z.array(z.unknown()).optional(),
  attachments: z.array(z.unknown()).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
};
export type Content = z.output<z.ZodObject<typeof content>>;

export const place = { channel: z.string(), channel_name: z.string().optional() };

export function placeOf({ id, name }: Channel): { channel: string; channel_name?: string } {
  return name ? { channel: id, channel_name: name } : { channel: id };
}

const READ_BY_PEOPLE = ["text", "title", "pretext", "value", "footer", "details", "output", "content"];

/** The words in blocks, attachments and files. */
export function wordsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  if (!isRecord(value)) return [];
  // These are the runs of one sentence.
  if (value.type === "rich_text_section") return [wordsIn(value.elements).join("")];
  return Object.entries(value).flatMap(([key, inner]) =>
    typeof inner === "string" && READ_BY_PEOPLE.includes(key) ? [inner] : wordsIn(inner),
  );
}

export function wordsOf({ text, blocks, attachments, files }: Content & { files?: unknown }): string {
  return [text, ...wordsIn([blocks, attachments, files])].filter(Boolean).join("\n");
}

export function threadName(channel: string, threadTs: string): string {
  return `Slack thread ${channel}/${threadTs}`;
}

export function channelName(channel: string): string {
  return `Slack channel ${channel}`;
}

export function messageName(channel: string, ts: string): string {
  return `Slack message ${channel}/${ts}`;
}

export function conversationsOf({ channel, thread_ts }: { channel: string; thread_ts?: string }): string[] {
  return [channelName(channel), ...(thread_ts ? [threadName(channel, thread_ts)] : [])];
}
