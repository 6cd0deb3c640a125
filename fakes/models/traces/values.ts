// These functions unwrap the values of a trace, which are often JSON within text within JSON.
import { z } from "zod";

/** A value that is nested more deeply is kept as text, since a scenario could not hold it. */
const MAX_VALUE_DEPTH = 64;

export const anything = z.unknown().optional();

/** Walks level by level, because too deep a value would overflow the stack of a recursion. */
export function isDeeperThan(maxDepth: number, value: unknown): boolean {
  let level = [value];
  for (let depth = 0; depth <= maxDepth && level.length > 0; depth++)
    level = level.flatMap((part) => (typeof part === "object" && part !== null ? Object.values(part) : []));
  return level.length > 0;
}

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Parses a text that holds a JSON object or array. Any other text stays as it is. */
export function decodeJson(value: unknown): unknown {
  const parsed = typeof value === "string" && /^\s*[{[]/.test(value) ? (tryParseJson(value) ?? value) : value;
  if (!isDeeperThan(MAX_VALUE_DEPTH, parsed)) return parsed;
  return typeof value === "string" ? value : JSON.stringify(value);
}

const textPart = z.union([
  z.object({ type: z.enum(["text", "input_text", "output_text"]), text: z.string() }),
  z.object({ type: z.literal("text"), content: z.string() }).transform(({ content }) => ({ text: content })),
]);

/** Gives the text of a message's content, which is a string or a list of parts. */
export function textOfContent(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => textPart.safeParse(part).data?.text ?? []).join("\n");
}

const mcpResult = z.object({ content: z.array(textPart).min(1), isError: z.boolean().nullish() });

/** Takes a tool's answer out of the text parts or the MCP result that it came in. */
export function unwrapToolResult(content: unknown, isError = false): { answer: unknown; error?: string } {
  const value = decodeJson(content);
  const result = mcpResult.safeParse(Array.isArray(value) ? { content: value } : value).data;
  const answer = result ? decodeJson(result.content.map(({ text }) => text).join("\n")) : value;
  return isError || result?.isError ? { answer, error: "" } : { answer };
}
