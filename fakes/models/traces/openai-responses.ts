import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { maybeText } from "../../contract/traces.ts";
import { type ConversationItem, contentItems, resultItem, unknownItem } from "./items.ts";
import { anything } from "./values.ts";

const item = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["function_call", "custom_tool_call"]),
    call_id: z.string(),
    name: z.string(),
    arguments: anything,
    input: anything,
  }),
  z.object({
    type: z.enum(["function_call_output", "custom_tool_call_output"]),
    call_id: z.string(),
    output: anything,
  }),
  z.object({
    type: z.literal("mcp_call"),
    id: z.string(),
    server_label: maybeText,
    name: z.string(),
    arguments: anything,
    output: anything,
    error: anything,
  }),
  z.object({ type: z.enum(["reasoning", "mcp_list_tools"]) }),
]);

export function parseMessage(message: Fields): ConversationItem[] {
  if (message.role) return contentItems(message);
  const { data } = item.safeParse(message);
  switch (data?.type) {
    case undefined:
      return [unknownItem("an item", message)];
    case "function_call":
    case "custom_tool_call":
      return [{ type: "call", id: data.call_id, name: data.name, args: data.arguments ?? data.input }];
    case "function_call_output":
    case "custom_tool_call_output":
      return [resultItem(data.call_id, data.output)];
    case "mcp_call": {
      const { id, name, error, output, arguments: args, server_label: server } = data;
      const results = error || output ? [resultItem(id, error || output, Boolean(error))] : [];
      return [{ type: "call", id, name, args, server }, ...results];
    }
    default:
      return [];
  }
}
