// `repeat: N` on an item of a seed's list.

import { z } from "zod";
import { alternativesOf, isLoose } from "../../rules/match/schemas.ts";
import { pastLimit } from "../../world/failure.ts";
import { fail, type Input, textWeight } from "./input.ts";
import { parse, schemaOfField } from "./parse.ts";
import { formatProblem } from "./parsing/problem.ts";

const NUMBER = /\{\{\s*n\s*\}\}/g;
const MOST_ITEMS = 1_000_000;

function partsOf({ items, fields }: Input): Input[] {
  return items ?? [...(fields?.values() ?? [])];
}

function isNumbered(input: Input): boolean {
  return typeof input.value === "string" ? input.value.search(NUMBER) >= 0 : partsOf(input).some(isNumbered);
}

/** Gives the function that makes the nth copy. The parts with no `{{n}}` are shared by all. */
function copier(input: Input): (n: number) => Input {
  if (!isNumbered(input)) return () => input;
  const items = input.items?.map(copier);
  if (items) return (n) => ({ ...input, items: items.map((copy) => copy(n)) });
  const fields = [...(input.fields ?? [])].map(([key, field]) => [key, copier(field)] as const);
  if (input.fields)
    return (n) => ({ ...input, fields: new Map(fields.map(([key, copy]) => [key, copy(n)])) });
  return (n) => {
    const text = String(input.value).replace(NUMBER, String(n));
    // `{{n}}` needs quotes in YAML, so those cannot be taken to mean that an id is text.
    return { ...input, value: /^\d+$/.test(text) ? Number(text) : text, source: text };
  };
}

/** One walk through a seed. */
interface Pass {
  /** It makes one copy of each item, only to count, so that too many are refused before they take any room. */
  isTrial: boolean;
  /** The items of all lists so far. */
  items: number;
  /** Those among them that a `repeat` made. */
  repeated: number;
  hasRepeats: boolean;
  warnings: string[];
}

function copiesOf(element: z.core.$ZodType, item: Input, pass: Pass): Input[] {
  const times = item.fields?.get("repeat");
  const { items, repeated } = pass;
  const expanded = expand(element, item, pass);
  pass.items++;
  if (!times) return [expanded];
  const object = alternativesOf(element).find((shape) => shape instanceof z.ZodObject);
  const mayBeAField = !object || isLoose(object) || "repeat" in object.shape;
  if (mayBeAField && !isNumbered(expanded)) {
    const message = '"repeat" is kept as a field. To make copies, use {{n}} somewhere in the item.';
    if (typeof times.value === "number" && !object?.shape.repeat)
      pass.warnings.push(formatProblem({ path: times.path(), position: times.position, message }));
    return [expanded];
  }
  const count = parse(z.int().min(0), times);
  const made = count * (pass.items - items);
  Object.assign(pass, { items: items + made, repeated: repeated + made, hasRepeats: true });
  if (pass.repeated > MOST_ITEMS)
    fail(times, pastLimit("the seed's repeats make more items", MOST_ITEMS).message);
  const copy = copier({
    ...expanded,
    fields: new Map([...(expanded.fields ?? [])].filter(([key]) => key !== "repeat")),
  });
  return Array.from({ length: pass.isTrial ? Math.min(count, 1) : count }, (_unset, index) =>
    copy(index + 1),
  );
}

function expand(schema: z.core.$ZodType, input: Input, pass: Pass): Input {
  pass.items += textWeight(input.value);
  if (input.items) {
    const element =
      alternativesOf(schema).find((shape) => shape instanceof z.ZodArray)?.element ?? z.unknown();
    return { ...input, items: input.items.flatMap((item) => copiesOf(element, item, pass)) };
  }
  if (!input.fields) return input;
  const fields = new Map(input.fields);
  for (const [key, field] of input.fields) {
    if (field.items || field.fields) fields.set(key, expand(schemaOfField(schema, key), field, pass));
    else pass.items += textWeight(field.value);
  }
  return { ...input, fields };
}

/** `{{n}}` counts from 1, and belongs to the innermost item that repeats. */
export function expandRepeats(schema: z.core.$ZodType, input: Input, warnings: string[] = []): Input {
  const start = { items: 0, repeated: 0, hasRepeats: false };
  const trial = { ...start, isTrial: true, warnings };
  expand(schema, input, trial);
  return trial.hasRepeats ? expand(schema, input, { ...start, isTrial: false, warnings: [] }) : input;
}
