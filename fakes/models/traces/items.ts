// The messages of every model API are parsed into these items.
import { show, valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { textOfContent, unwrapToolResult } from "./values.ts";

export type ConversationItem = { at?: number } & (
  | { type: "user"; text: string }
  /** The model's text is not kept, because it only shows that a conversation has moved on. */
  | { type: "assistant" }
  | { type: "call"; id: string; name: string; args: unknown; server?: string }
  | { type: "result"; id: string; outcome: { answer: unknown; error?: string } }
  | { type: "unknown"; what: string }
);

export type MessageParser = (message: Fields) => ConversationItem[];

export function resultItem(id: string, content: unknown, isError?: boolean): ConversationItem {
  return { type: "result", id, outcome: unwrapToolResult(content, isError) };
}

export function unknownItem(what: string, value: unknown): ConversationItem {
  return { type: "unknown", what: `${what} of type ${show(valueAt(value, "type"), 40)}` };
}

export function textItems(role: unknown, content: unknown): ConversationItem[] {
  const text = textOfContent(content);
  if (text.trim() === "" || role === "system" || role === "developer" || role === "tool") return [];
  if (role === "user") return [{ type: "user", text }];
  if (role === "assistant") return [{ type: "assistant" }];
  return [{ type: "unknown", what: `a message with the role ${show(role, 40)}` }];
}

/** Gives a message's text, and an unknown item for each part of it that is not text. */
export function contentItems({ role, content }: Fields): ConversationItem[] {
  const otherParts = Array.isArray(content) ? content.filter((part) => !textOfContent([part])) : [];
  return [...textItems(role, content), ...otherParts.map((part) => unknownItem("a part", part))];
}
