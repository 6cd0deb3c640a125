// What the model APIs' formats share: the wrappers in which people log their messages.
import { z } from "zod";
import { maybe, maybeText } from "../../contract/traces.ts";
import { isRecord, show } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Format, ToolDefinition } from "../../../runner/traces/trace.ts";
import { type Item, stepsOf } from "../../../runner/traces/read/conversation.ts";

/** In the order in which their messages were said. */
const WRAPPERS = ["request", "body", "messages", "input", "data", "response", "choices", "output", "message"];

function isMessage(value: unknown): value is Fields {
  if (!isRecord(value)) return false;
  const isItem = typeof value.type === "string" && /(_call|_output|^reasoning|^mcp_\w+)$/.test(value.type);
  return isItem || typeof value.role === "string";
}

function isLoneMessage(document: unknown): boolean {
  return isMessage(document) || (isRecord(document) && isMessage(document.message));
}

/** A list endpoint gives the newest item first unless it is asked not to. */
function oldestFirst(items: Fields[]): Fields[] {
  const firstOfPair = items.find(
    (item) => item.call_id && items.some((other) => other !== item && other.call_id === item.call_id),
  );
  return firstOfPair && "output" in firstOfPair ? items.toReversed() : items;
}

function messagesIn(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(messagesIn);
  if (isMessage(value)) return [value];
  if (!isRecord(value)) return [];
  return WRAPPERS.flatMap((key) => {
    const part = value[key];
    if (key === "input" && typeof part === "string") return [{ role: "user", content: part }];
    // Further choices are alternatives, which were not acted on.
    if (key === "choices" && Array.isArray(part)) return messagesIn(part[0]);
    return key === "data" ? oldestFirst(messagesIn(part)) : messagesIn(part);
  });
}

/** Messages that stand alone, as one to a line, make up one history. Anything else holds its own. */
function historiesIn(documents: readonly unknown[]): Fields[][] {
  const histories: Fields[][] = [];
  let isOpen = false;
  for (const document of documents) {
    const messages = messagesIn(document);
    if (messages.length === 0) continue;
    if (isOpen && isLoneMessage(document)) histories.at(-1)?.push(...messages);
    else histories.push(messages);
    isOpen = isLoneMessage(document);
  }
  return histories;
}

const schema = maybe(z.record(z.string(), z.unknown()));
const definition = z.object({
  name: z.string(),
  description: maybeText,
  parameters: schema,
  input_schema: schema,
});

function toolsIn(document: unknown): ToolDefinition[] {
  if (!isRecord(document)) return [];
  const listed = [document.tools, document.functions].flat().flatMap((tool) => {
    const { data } = definition.safeParse(isRecord(tool) ? (tool.function ?? tool) : tool);
    if (!data) return [];
    return {
      name: data.name,
      description: data.description,
      inputSchema: data.parameters ?? data.input_schema,
    };
  });
  return [...listed, ...[document.request, document.body, document.response].flatMap(toolsIn)];
}

export function unknownItem(what: string, type: unknown): Item {
  return { type: "unknown", what: `${what} of type ${show(type, 40)}` };
}

/** The formats' plain messages look alike, so a log is in the one whose tool calls it has. */
export function modelLog(name: string, itemsOf: (message: Fields) => Item[]): Format {
  return {
    name,
    read(documents, notes) {
      const histories = historiesIn(documents).map((messages) => messages.flatMap(itemsOf));
      if (!histories.some((items) => items.some(({ type }) => type === "call"))) return undefined;
      for (const document of documents)
        if (messagesIn(document).length === 0) notes.add("left out an entry that holds no message");
      return { steps: stepsOf(histories, notes).map(({ step }) => step), tools: documents.flatMap(toolsIn) };
    },
  };
}
