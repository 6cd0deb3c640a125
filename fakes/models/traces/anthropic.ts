import { z } from "zod";
import { maybe, maybeText } from "../../contract/traces.ts";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { anything, toolAnswer, wordsIn } from "./values.ts";
import { callItem, type Item, spoken } from "../../../runner/traces/read/conversation.ts";
import { modelLog, unknownItem } from "./log.ts";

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

function itemsOfBlock(part: unknown): Item[] {
  const { data } = block.safeParse(part);
  if (!data) return [unknownItem("a block", valueAt(part, "type"))];
  if ("id" in data) return [callItem(data.id, data.name, data.input, data.server_name)];
  if (!("tool_use_id" in data)) return [];
  return [{ type: "result", id: data.tool_use_id, ending: toolAnswer(data.content, data.is_error) }];
}

function itemsOf({ role, content }: Fields): Item[] {
  const blocks = Array.isArray(content) ? content.flatMap(itemsOfBlock) : [];
  const words = spoken(role, wordsIn(content));
  if (role !== "user" || !blocks.some(({ type }) => type === "result")) return [...words, ...blocks];
  // The agent's own loop writes this message, so its words are no new turn.
  return [...blocks, ...words.map((): Item => ({ type: "unknown", what: "text beside a tool's result" }))];
}

export const anthropic = modelLog("Anthropic messages", itemsOf);
