// The arguments that make up a message are declared here, and checked against Slack's limits.
import { z } from "zod";
import { isRecord } from "../../../../rules/match/values.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { flag, jsonEncoded, jsonObject, optionalString, type Parsed } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import { items } from "../formatting/block-rules.ts";
import { attachmentRule, checkBlockKit, messageBlocks } from "../formatting/blocks.ts";
import { hasScope } from "../scopes.ts";
import type { Content } from "./text.ts";

export const MAX_MARKDOWN = 12_000;
const MAX_ATTACHMENTS = 100;

export const contentFields = {
  text: looseText.optional(),
  markdown_text: optionalString,
  blocks: jsonEncoded(z.array(z.looseObject({ type: z.string() })).optional()),
  attachments: jsonEncoded(z.array(z.unknown()).optional()),
  metadata: jsonEncoded(jsonObject.optional()),
  parse: optionalString,
  link_names: flag,
  mrkdwn: flag,
  unfurl_links: flag,
  unfurl_media: flag,
};

export const authorFields = {
  username: optionalString,
  icon_emoji: optionalString,
  icon_url: optionalString,
};

export const threadFields = { thread_ts: looseText.optional(), reply_broadcast: flag };

export const postFields = { ...contentFields, ...threadFields, ...authorFields };

export function checkBlocks(tx: Tx, blocks: readonly Record<string, unknown>[] | undefined): void {
  if (!blocks) return;
  checkBlockKit(tx, messageBlocks, blocks, "/blocks", "invalid_blocks");
  const markdown = blocks.filter(({ type }) => type === "markdown").map(({ text }) => text);
  if (markdown.join("").length > MAX_MARKDOWN) throw slackError("msg_blocks_too_long");
}

export function parseContent(tx: Tx, input: Partial<Parsed<typeof contentFields>>): Content {
  const { text, markdown_text, blocks, attachments, metadata } = input;
  if (markdown_text && (text || blocks)) throw slackError("markdown_text_conflict");
  if (!text && !markdown_text && !blocks?.length && !attachments?.length) throw slackError("no_text");
  if (markdown_text && markdown_text.length > MAX_MARKDOWN) throw slackError("msg_too_long");
  checkBlocks(tx, blocks);
  if (attachments) {
    if (attachments.length > MAX_ATTACHMENTS) throw slackError("too_many_attachments");
    const rule = items(attachmentRule, MAX_ATTACHMENTS, { min: 0 });
    checkBlockKit(tx, rule, attachments, "/attachments", "invalid_attachments");
  }
  if (input.unfurl_links || input.unfurl_media) tx.warn("the fake of Slack makes no previews of links");
  return withoutUndefined({ text: text || markdown_text || "", blocks, attachments, metadata });
}

/**
 * Returns the metadata that Slack keeps. An empty object means none. Slack's staff have written that a message whose
 * metadata does not fit its schema is posted without it; which shapes fit is from memory.
 */
export function filterMetadata(tx: Tx, metadata: Content["metadata"]): Content["metadata"] {
  if (!metadata || Object.keys(metadata).length === 0) return undefined;
  if (metadata.entities || (typeof metadata.event_type === "string" && isRecord(metadata.event_payload)))
    return metadata;
  tx.warn("a Slack message's metadata was dropped: it needs an event_type and an event_payload object");
  return undefined;
}

export type Author = { username?: string; icons?: Fields };

export function parseAuthor(tx: Tx, input: Parsed<typeof authorFields>, me: string): Author {
  const { username, icon_emoji, icon_url } = input;
  if (!username && !icon_emoji && !icon_url) return {};
  if (!hasScope(tx, me, "chat:write.customize")) {
    tx.warn("Slack ignored a post's username and icon, which need the scope chat:write.customize");
    return {};
  }
  const icons = icon_emoji ? { emoji: icon_emoji } : icon_url ? { image_48: icon_url } : undefined;
  return withoutUndefined({ username, icons });
}
