// These functions read the conversation that a model's span records.
import { z } from "zod";
import { maybeText } from "../../../fakes/contract/traces.ts";
import { type ConversationItem, resultItem, textItems } from "../../../fakes/models/traces/items.ts";
import { anything, decodeJson } from "../../../fakes/models/traces/values.ts";
import { attribute, type Span, textAttribute } from "./otlp-spans.ts";

const message = z.object({ role: maybeText, parts: z.array(z.unknown()).catch([]), content: anything });
const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tool_call"), id: maybeText, name: z.string(), arguments: anything }),
  // The specification says `response`, and its own example `result`.
  z.object({ type: z.literal("tool_call_response"), id: maybeText, response: anything, result: anything }),
]);

function parsePart(raw: unknown): ConversationItem[] {
  const { data } = part.safeParse(raw);
  if (!data) return [];
  if (data.type === "tool_call")
    return [{ type: "call", id: data.id ?? "", name: data.name, args: data.arguments }];
  return [resultItem(data.id ?? "", data.response ?? data.result)];
}

function parseMessages(messages: unknown, at: number): ConversationItem[] {
  const items = [decodeJson(messages)].flat().flatMap((raw) => {
    const { data } = message.safeParse(raw);
    if (!data) return [];
    return [...textItems(data.role, data.content ?? data.parts), ...data.parts.flatMap(parsePart)];
  });
  return items.map((item) => ({ ...item, at }));
}

/** Older libraries give each message attributes of its own, such as `gen_ai.prompt.0.role`. */
function numberedMessages(span: Span): unknown[] {
  return [...span.attributes].flatMap(([key, role]) => {
    const stem = /^(gen_ai\.prompt\.\d+|llm\.input_messages\.\d+\.message)\.role$/.exec(key)?.[1];
    return stem ? [{ role, content: textAttribute(span, `${stem}.content`) }] : [];
  });
}

export function parseHistory(span: Span): ConversationItem[] {
  const input = attribute(span, "gen_ai.input.messages", "ai.prompt.messages") ?? numberedMessages(span);
  const output = attribute(span, "gen_ai.output.messages");
  return [...parseMessages(input, span.startMs), ...parseMessages(output, span.endMs)];
}
