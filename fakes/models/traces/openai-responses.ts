import { z } from "zod";
import { maybeText } from "../../contract/traces.ts";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { anything, toolAnswer, wordsIn } from "./values.ts";
import { callItem, type Item, spoken } from "../../../runner/traces/read/conversation.ts";
import { modelLog, unknownItem } from "./log.ts";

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

function wordsOf({ role, content }: Fields): Item[] {
  const others = Array.isArray(content) ? content.filter((part) => !wordsIn([part])) : [];
  return [
    ...spoken(role, wordsIn(content)),
    ...others.map((part) => unknownItem("a part", valueAt(part, "type"))),
  ];
}

function itemsOf(message: Fields): Item[] {
  if (message.role) return wordsOf(message);
  const { data } = item.safeParse(message);
  switch (data?.type) {
    case undefined:
      return [unknownItem("an item", message.type)];
    case "function_call":
    case "custom_tool_call":
      return [callItem(data.call_id, data.name, data.arguments ?? data.input)];
    case "function_call_output":
    case "custom_tool_call_output":
      return [{ type: "result", id: data.call_id, ending: toolAnswer(data.output) }];
    case "mcp_call": {
      const { id, name, error, output } = data;
      const call = callItem(id, name, data.arguments, data.server_label);
      const outcome = error || output;
      return outcome ? [call, { type: "result", id, ending: toolAnswer(outcome, Boolean(error)) }] : [call];
    }
    default:
      return [];
  }
}

export const openAiResponses = modelLog("OpenAI Responses", itemsOf);
