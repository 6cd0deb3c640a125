// The arguments that say what a message holds, and the limits on them.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { flag, record, slackError, structured, textual } from "./arguments.ts";
import { items } from "./block-rules.ts";
import { attachment, enforce, messageBlocks } from "./blocks.ts";
import type { Draft } from "./messages.ts";
import { hasScope } from "./scopes.ts";
import type { Content } from "./words.ts";

export const MAX_MARKDOWN = 12_000;
export const ADVISED_TEXT = 4000;
const MAX_ATTACHMENTS = 100;

export const blocksField = structured(z.array(z.looseObject({ type: z.string() })).optional());
export const metadataField = structured(record.optional());

export const contentFields = {
  text: textual.optional(),
  markdown_text: z.string().optional(),
  blocks: blocksField,
  attachments: structured(z.array(z.unknown()).optional()),
  metadata: metadataField,
  parse: z.string().optional(),
  link_names: flag,
  mrkdwn: flag,
  unfurl_links: flag,
  unfurl_media: flag,
};

export const authorFields = {
  username: z.string().optional(),
  icon_emoji: z.string().optional(),
  icon_url: z.string().optional(),
};

export const threadFields = { thread_ts: textual.optional(), reply_broadcast: flag };

export const CONTENT_UNVERIFIED = [
  "Escaping &, < and >, linking bare domains and adding a rich_text block to plain text are from memory.",
  "Only common emoji are rewritten, attachments are not, and markdown_text is not turned into blocks.",
  "Blocks are held to the limits that Slack's SDKs state, and only the first problem is named.",
  "Metadata that lacks event_type or event_payload is dropped with a warning.",
];

export function checkBlocks(tx: Tx, blocks: readonly Record<string, unknown>[] | undefined): void {
  if (!blocks) return;
  enforce(tx, messageBlocks, blocks, "/blocks", "invalid_blocks");
  const markdown = blocks.filter(({ type }) => type === "markdown").map(({ text }) => text);
  if (markdown.join("").length > MAX_MARKDOWN) throw slackError("msg_blocks_too_long");
}

export function checkedContent(tx: Tx, input: Partial<z.output<z.ZodObject<typeof contentFields>>>): Content {
  const { text, markdown_text, blocks, attachments, metadata } = input;
  if (markdown_text && (text || blocks)) throw slackError("markdown_text_conflict");
  if (!text && !markdown_text && !blocks?.length && !attachments?.length) throw slackError("no_text");
  if (markdown_text && markdown_text.length > MAX_MARKDOWN) throw slackError("msg_too_long");
  checkBlocks(tx, blocks);
  if (attachments) {
    if (attachments.length > MAX_ATTACHMENTS) throw slackError("too_many_attachments");
    const rule = items(attachment, MAX_ATTACHMENTS, { least: 0 });
    enforce(tx, rule, attachments, "/attachments", "invalid_attachments");
  }
  if (input.unfurl_links || input.unfurl_media) tx.warn("the fake of Slack makes no previews of links");
  return withoutUndefined({ text: text || markdown_text || "", blocks, attachments, metadata });
}

/**
 * What Slack keeps of the metadata that it is sent. `{}` is the way to have none. Its staff have written that a
 * message whose metadata does not fit its schema is posted without it; which shapes fit is from memory.
 */
export function keptMetadata(tx: Tx, metadata: Content["metadata"]): Content["metadata"] {
  if (!metadata || Object.keys(metadata).length === 0) return undefined;
  if (metadata.entities || (typeof metadata.event_type === "string" && isRecord(metadata.event_payload)))
    return metadata;
  tx.warn("a Slack message's metadata was dropped: it needs an event_type and an event_payload object");
  return undefined;
}

export function authorOf(
  tx: Tx,
  { username, icon_emoji, icon_url }: z.output<z.ZodObject<typeof authorFields>>,
  me: string,
): Pick<Draft, "username" | "icons"> {
  if (!username && !icon_emoji && !icon_url) return {};
  if (!hasScope(tx, me, "chat:write.customize")) {
    tx.warn("Slack ignored a post's username and icon, which need the scope chat:write.customize");
    return {};
  }
  const icons = icon_emoji ? { emoji: icon_emoji } : icon_url ? { image_48: icon_url } : undefined;
  return withoutUndefined({ username, icons });
}
