// Slack gives a message that has only text a `rich_text` block saying the same (from memory).
import type { Fields } from "../../../../world/journal/entry.ts";

function unescapeText(text: string): string {
  if (!text.includes("&")) return text;
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function parseElement(piece: string): Fields {
  if (!piece.startsWith("<")) return { type: "text", text: unescapeText(piece) };
  const [target = "", label] = unescapeText(piece.slice(1, -1)).split("|");
  if (target.startsWith("@")) return { type: "user", user_id: target.slice(1) };
  if (target.startsWith("#")) return { type: "channel", channel_id: target.slice(1) };
  if (target.startsWith("!subteam^")) return { type: "usergroup", usergroup_id: target.slice(9) };
  if (/^!\w+$/.test(target)) return { type: "broadcast", range: target.slice(1) };
  if (target.startsWith("!")) return { type: "text", text: label ?? target };
  return { type: "link", url: target, ...(label ? { text: label } : {}) };
}

/** Builds the block from stored text. Mentions and links become elements; styles and emoji stay as written. */
export function createRichText(text: string, ts: string): Fields {
  const elements = text
    .split(/(<[^<>]+>)/)
    .filter(Boolean)
    .map(parseElement);
  return { type: "rich_text", block_id: ts.slice(-11), elements: [{ type: "rich_text_section", elements }] };
}
