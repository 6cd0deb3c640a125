// These functions find messages and tools inside the requests, responses and lists in which people log them.
import { z } from "zod";
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { maybe, maybeText } from "../../contract/traces.ts";

export interface ToolDefinition {
  name: string;
  description?: string;
  inputSchema?: Fields;
}

/** The keys that may hold messages, in the order in which those messages were sent. */
const WRAPPER_KEYS = [
  "request",
  "body",
  "messages",
  "input",
  "data",
  "response",
  "choices",
  "output",
  "message",
];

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

export function findMessages(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(findMessages);
  if (isMessage(value)) return [value];
  if (!isRecord(value)) return [];
  return WRAPPER_KEYS.flatMap((key) => {
    const part = value[key];
    if (key === "input" && typeof part === "string") return [{ role: "user", content: part }];
    // Further choices are alternatives, which were not acted on.
    if (key === "choices" && Array.isArray(part)) return findMessages(part[0]);
    return key === "data" ? oldestFirst(findMessages(part)) : findMessages(part);
  });
}

/** Lone messages in a row, as in JSON Lines, make up one history. Any other document holds a history of its own. */
export function findHistories(documents: readonly unknown[]): Fields[][] {
  const histories: Fields[][] = [];
  let followsLoneMessage = false;
  for (const document of documents) {
    const messages = findMessages(document);
    if (messages.length === 0) continue;
    if (followsLoneMessage && isLoneMessage(document)) histories.at(-1)?.push(...messages);
    else histories.push(messages);
    followsLoneMessage = isLoneMessage(document);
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

export function findToolDefinitions(document: unknown): ToolDefinition[] {
  if (!isRecord(document)) return [];
  const listed = [document.tools, document.functions].flat().flatMap((tool) => {
    const { data } = definition.safeParse(isRecord(tool) ? (tool.function ?? tool) : tool);
    if (!data) return [];
    const { name, description, parameters, input_schema } = data;
    return { name, description, inputSchema: parameters ?? input_schema };
  });
  return [...listed, ...[document.request, document.body, document.response].flatMap(findToolDefinitions)];
}
