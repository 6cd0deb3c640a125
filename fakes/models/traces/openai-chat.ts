import { z } from "zod";
import { maybeText } from "../../contract/traces.ts";
import { valueAt } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { anything, toolAnswer, wordsIn } from "./values.ts";
import { callItem, type Item, spoken } from "../../../runner/traces/read/conversation.ts";
import { modelLog, unknownItem } from "./log.ts";

const invocation = z.object({ name: z.string(), arguments: anything, input: anything });
const toolCall = z.object({ id: maybeText, function: invocation.optional(), custom: invocation.optional() });
const result = z.object({
  role: z.enum(["tool", "function"]),
  tool_call_id: maybeText,
  name: maybeText,
  content: anything,
});

/** The older `function_call` has no id, and is answered under its name. */
function callIn(entry: unknown): Item {
  const { data } = toolCall.safeParse(entry);
  const called = data?.function ?? data?.custom;
  if (!called) return unknownItem("an unreadable tool call", valueAt(entry, "type"));
  return callItem(data?.id ?? called.name, called.name, called.arguments ?? called.input);
}

function itemsOf(message: Fields): Item[] {
  if (!message.role) return [unknownItem("an item", message.type)];
  const { data: answered } = result.safeParse(message);
  if (answered) {
    const id = answered.tool_call_id ?? answered.name ?? "";
    return [{ type: "result", id, ending: toolAnswer(answered.content) }];
  }
  const parts = Array.isArray(message.content) ? message.content : [];
  const legacy = message.function_call ? [{ function: message.function_call }] : [];
  return [
    ...spoken(message.role, wordsIn(message.content)),
    ...parts.filter((part) => !wordsIn([part])).map((part) => unknownItem("a part", valueAt(part, "type"))),
    ...[message.tool_calls ?? [], legacy].flat().map(callIn),
  ];
}

export const openAiChat = modelLog("OpenAI chat", itemsOf);
