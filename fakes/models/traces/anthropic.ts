import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { maybe, maybeText } from "../../contract/traces.ts";
import { type ConversationItem, resultItem, textItems, unknownItem } from "./items.ts";
import { anything } from "./values.ts";

const block = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["tool_use", "mcp_tool_use"]),
    id: z.string(),
    name: z.string(),
    server_name: maybeText,
    input: anything,
  }),
  z.object({
    type: z.enum(["tool_result", "mcp_tool_result"]),
    tool_use_id: z.string(),
    content: anything,
    is_error: maybe(z.boolean()),
  }),
  z.object({ type: z.enum(["text", "thinking", "redacted_thinking"]) }),
]);

function parseBlock(part: unknown): ConversationItem[] {
  const { data } = block.safeParse(part);
  if (!data) return [unknownItem("a block", part)];
  if ("id" in data)
    return [{ type: "call", id: data.id, name: data.name, args: data.input, server: data.server_name }];
  return "tool_use_id" in data ? [resultItem(data.tool_use_id, data.content, data.is_error)] : [];
}

export function parseMessage({ role, content }: Fields): ConversationItem[] {
  const blocks = Array.isArray(content) ? content.flatMap(parseBlock) : [];
  const texts = textItems(role, content);
  if (role !== "user" || !blocks.some(({ type }) => type === "result")) return [...texts, ...blocks];
  // The agent's own loop writes the message that holds a result, so its text is no new turn.
  return texts.length > 0 ? [...blocks, { type: "unknown", what: "text beside a tool's result" }] : blocks;
}
