// Effects hold these fields of a message, and the checks find its text and its conversation with these functions.
import { z } from "zod";
import { isRecord } from "../../../../rules/match/values.ts";
import type { Parsed } from "../../wire/arguments.ts";
import type { Channel } from "../tables.ts";

export const contentShape = {
  text: z.string(),
  blocks: z.array(z.unknown()).optional(),
  attachments: z.array(z.unknown()).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
};
export type Content = Parsed<typeof contentShape>;

export const channelRef = { channel: z.string(), channel_name: z.string().optional() };

export function channelRefOf({ id, name }: Channel): { channel: string; channel_name?: string } {
  return name ? { channel: id, channel_name: name } : { channel: id };
}

const READABLE_KEYS = ["text", "title", "pretext", "value", "footer", "details", "output", "content"];

/** Collects the text that people can read in blocks, attachments and files. */
export function collectText(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(collectText);
  if (!isRecord(value)) return [];
  // The elements of a section are the runs of one sentence, so they are joined with nothing between them.
  if (value.type === "rich_text_section") return [collectText(value.elements).join("")];
  return Object.entries(value).flatMap(([key, inner]) =>
    typeof inner === "string" && READABLE_KEYS.includes(key) ? [inner] : collectText(inner),
  );
}

export function readableText({ text, blocks, attachments, files }: Content & { files?: unknown }): string {
  return [text, ...collectText([blocks, attachments, files])].filter(Boolean).join("\n");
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
