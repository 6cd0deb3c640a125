import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { maybeText } from "../../contract/traces.ts";
import { type ConversationItem, contentItems, resultItem, unknownItem } from "./items.ts";
import { anything } from "./values.ts";

const invocation = z.object({ name: z.string(), arguments: anything, input: anything });
const toolCall = z.object({ id: maybeText, function: invocation.optional(), custom: invocation.optional() });
const result = z.object({
  role: z.enum(["tool", "function"]),
  tool_call_id: maybeText,
  name: maybeText,
  content: anything,
});

/** The older `function_call` has no id, and is answered under its name. */
function parseToolCall(entry: unknown): ConversationItem {
  const { data } = toolCall.safeParse(entry);
  const tool = data?.function ?? data?.custom;
  if (!tool) return unknownItem("an unreadable tool call", entry);
  return { type: "call", id: data?.id ?? tool.name, name: tool.name, args: tool.arguments ?? tool.input };
}

export function parseMessage(message: Fields): ConversationItem[] {
  if (!message.role) return [unknownItem("an item", message)];
  const { data } = result.safeParse(message);
  if (data) return [resultItem(data.tool_call_id ?? data.name ?? "", data.content)];
  const legacyCalls = message.function_call ? [{ function: message.function_call }] : [];
  return [...contentItems(message), ...[message.tool_calls ?? [], legacyCalls].flat().map(parseToolCall)];
}
