// The conversation that a model's spans record.
import { z } from "zod";
import { maybeText } from "../../../fakes/contract/traces.ts";
import { anything, decoded, toolAnswer, wordsIn } from "../../../fakes/models/traces/values.ts";
import { callItem, type Item, spoken } from "./conversation.ts";
import { attribute, type Span, textAttribute } from "./otlp-spans.ts";

const message = z.object({ role: maybeText, parts: z.array(z.unknown()).catch([]), content: anything });
const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tool_call"), id: maybeText, name: z.string(), arguments: anything }),
  // The specification says `response`, and its own example `result`.
  z.object({ type: z.literal("tool_call_response"), id: maybeText, response: anything, result: anything }),
]);

function itemsOfPart(given: unknown): Item[] {
  const { data } = part.safeParse(given);
  if (!data) return [];
  if (data.type === "tool_call") return [callItem(data.id ?? "", data.name, data.arguments)];
  return [{ type: "result", id: data.id ?? "", ending: toolAnswer(data.response ?? data.result) }];
}

function itemsOf(messages: unknown, at: number): Item[] {
  const items = [decoded(messages)].flat().flatMap((given) => {
    const { data } = message.safeParse(given);
    if (!data) return [];
    return [...spoken(data.role, wordsIn(data.content ?? data.parts)), ...data.parts.flatMap(itemsOfPart)];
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

export function historyIn(span: Span): Item[] {
  const asked = attribute(span, "gen_ai.input.messages", "ai.prompt.messages") ?? numberedMessages(span);
  return [...itemsOf(asked, span.start), ...itemsOf(attribute(span, "gen_ai.output.messages"), span.end)];
}
