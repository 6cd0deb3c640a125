// This file expands `repeat: N` on an item of a list in a seed.
import { z } from "zod";
import { alternativesOf, isLoose } from "../../../rules/match/schemas.ts";
import { pastLimit } from "../../../world/failure.ts";
import { fail, type Input, textWeight } from "./input.ts";
import { parse, schemaOfField, schemaOfItem } from "./parse.ts";
import { formatProblem } from "./problem.ts";

const COUNTER = /\{\{\s*n\s*\}\}/g;
const MAX_ITEMS = 1_000_000;

function usesCounter({ value, items, fields }: Input): boolean {
  if (typeof value === "string") return value.search(COUNTER) >= 0;
  return (items ?? [...(fields?.values() ?? [])]).some(usesCounter);
}

/** Gives the function that makes the nth copy. The parts with no `{{n}}` are shared by all. */
function createCopier(input: Input): (n: number) => Input {
  if (!usesCounter(input)) return () => input;
  const items = input.items?.map(createCopier);
  if (items) return (n) => ({ ...input, items: items.map((copy) => copy(n)) });
  const fields = [...(input.fields ?? [])].map(([key, field]) => [key, createCopier(field)] as const);
  if (input.fields)
    return (n) => ({ ...input, fields: new Map(fields.map(([key, copy]) => [key, copy(n)])) });
  return (n) => {
    const text = String(input.value).replace(COUNTER, String(n));
    // `{{n}}` needs quotes in YAML, so those cannot be taken to mean that an id is text.
    return { ...input, value: /^\d+$/.test(text) ? Number(text) : text, source: text };
  };
}

/** The running totals of one pass over a seed. */
interface Pass {
  /** A dry run makes one copy of each item and only counts, so that too many are refused before they take memory. */
  isDryRun: boolean;
  /** The number of items in all lists so far. */
  items: number;
  /** The number of those items that a `repeat` made. */
  repeated: number;
  hasRepeats: boolean;
  warnings: string[];
}

function expandItem(element: z.core.$ZodType, item: Input, pass: Pass): Input[] {
  const times = item.fields?.get("repeat");
  const { items, repeated } = pass;
  const expanded = expand(element, item, pass);
  pass.items++;
  if (!times) return [expanded];
  const object = alternativesOf(element).find((shape) => shape instanceof z.ZodObject);
  const mayBeAField = !object || isLoose(object) || "repeat" in object.shape;
  if (mayBeAField && !usesCounter(expanded)) {
    const message = '"repeat" is kept as a field. To make copies, use {{n}} somewhere in the item.';
    if (typeof times.value === "number" && !object?.shape.repeat)
      pass.warnings.push(formatProblem({ path: times.path(), position: times.position, message }));
    return [expanded];
  }
  const count = parse(z.int().min(0), times);
  const made = count * (pass.items - items);
  Object.assign(pass, { items: items + made, repeated: repeated + made, hasRepeats: true });
  if (pass.repeated > MAX_ITEMS)
    fail(times, pastLimit("the seed's repeats make more items", MAX_ITEMS).message);
  const fields = new Map(expanded.fields);
  fields.delete("repeat");
  const copy = createCopier({ ...expanded, fields });
  const length = pass.isDryRun ? Math.min(count, 1) : count;
  return Array.from({ length }, (_unset, index) => copy(index + 1));
}

function expand(schema: z.core.$ZodType, input: Input, pass: Pass): Input {
  pass.items += textWeight(input.value);
  if (input.items) {
    const element = schemaOfItem(schema);
    return { ...input, items: input.items.flatMap((item) => expandItem(element, item, pass)) };
  }
  if (!input.fields) return input;
  const fields = new Map(input.fields);
  for (const [key, field] of input.fields) {
    if (field.items || field.fields) fields.set(key, expand(schemaOfField(schema, key), field, pass));
    else pass.items += textWeight(field.value);
  }
  return { ...input, fields };
}

/** Writes out the repeats. `{{n}}` counts from 1, and belongs to the innermost item that repeats. */
export function expandRepeats(schema: z.core.$ZodType, input: Input, warnings: string[] = []): Input {
  const start = { items: 0, repeated: 0, hasRepeats: false };
  const dryRun = { ...start, isDryRun: true, warnings };
  expand(schema, input, dryRun);
  return dryRun.hasRepeats ? expand(schema, input, { ...start, isDryRun: false, warnings: [] }) : input;
}
