// The values inside a trace, which are often JSON within text within JSON.
import { z } from "zod";
import { isRecord } from "../../../rules/match/values.ts";

/** A value that is nested more deeply is kept as text, since a scenario could not hold it. */
const MAX_VALUE_DEPTH = 64;

export const anything = z.unknown().optional();

/** Level by level, since recursion is what too deep a value would break. */
export function isDeeperThan(most: number, value: unknown): boolean {
  let level = [value];
  for (let depth = 0; depth <= most && level.length > 0; depth++)
    level = level.flatMap((part) => (typeof part === "object" && part !== null ? Object.values(part) : []));
  return level.length > 0;
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The map or list that a text spells out. Any other text stays as it is. */
export function decoded(value: unknown): unknown {
  const parsed = typeof value === "string" && /^\s*[{[]/.test(value) ? (jsonIn(value) ?? value) : value;
  if (!isDeeperThan(MAX_VALUE_DEPTH, parsed)) return parsed;
  return typeof value === "string" ? value : JSON.stringify(value);
}

const textPart = z.union([
  z.object({ type: z.enum(["text", "input_text", "output_text"]), text: z.string() }),
  z.object({ type: z.literal("text"), content: z.string() }).transform(({ content }) => ({ text: content })),
]);

/** The words in a message's content, which is a text or a list of parts. */
export function wordsIn(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => textPart.safeParse(part).data?.text ?? []).join("\n");
}

const wholeResult = z.object({ content: z.array(textPart).min(1), isError: z.boolean().nullish() });

/** A tool's answer, without the text parts or the MCP result that it came in. */
export function toolAnswer(content: unknown, isError = false): { answer: unknown; error?: string } {
  const value = decoded(content);
  const whole = wholeResult.safeParse(Array.isArray(value) ? { content: value } : value).data;
  const answer = whole ? decoded(whole.content.map(({ text }) => text).join("\n")) : value;
  return isError || whole?.isError ? { answer, error: "" } : { answer };
}

/** Rebuilds a value. Where `change` gives something for a part, that takes the part's place. */
export function rewritten(
  value: unknown,
  change: (part: unknown, key: string) => unknown,
  changeKey: (key: string) => string = (key) => key,
  key = "",
): unknown {
  const changed = change(value, key);
  if (changed !== undefined) return changed;
  if (Array.isArray(value)) return value.map((item) => rewritten(item, change, changeKey, key));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, part]) => [changeKey(name), rewritten(part, change, changeKey, name)]),
  );
}

/** "refundId" and "refund-id" both give "refund" and "id". */
export function wordsOfName(name: string): string[] {
  const spaced = name.replace(/([a-z\d])([A-Z])/g, "$1 $2");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

export function snakeCase(name: string): string {
  return wordsOfName(name).join("_");
}
