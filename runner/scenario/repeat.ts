// `repeat: N` on an item of a seed's list.
import { z } from "zod";
import { alternativesOf, isLoose } from "../../rules/match/schemas.ts";
import { fail, type Input } from "./input.ts";
import { parse, schemaOfField } from "./parse.ts";

const NUMBER = /\{\{\s*n\s*\}\}/g;
const MOST_ITEMS = 1_000_000;

function partsOf({ items, fields }: Input): Input[] {
  return items ?? [...(fields?.values() ?? [])];
}

function isNumbered(input: Input): boolean {
  return typeof input.value === "string" ? input.value.search(NUMBER) >= 0 : partsOf(input).some(isNumbered);
}

function itemsIn(input: Input): number {
  return partsOf(input).reduce((sum, part) => sum + itemsIn(part), input.items?.length ?? 0);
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

function copiesOf(element: z.core.$ZodType, item: Input, warnings: string[]): Input[] {
  const times = item.fields?.get("repeat");
  const expanded = expandRepeats(element, item, warnings);
  if (!times) return [expanded];
  const object = alternativesOf(element).find((shape) => shape instanceof z.ZodObject);
  const mayBeAField = !object || isLoose(object) || "repeat" in object.shape;
  if (mayBeAField && !isNumbered(expanded)) {
    if (typeof times.value === "number" && !object?.shape.repeat)
      warnings.push(
        `${times.where}: "repeat" is kept as a field. To make copies, use {{n}} somewhere in the item.`,
      );
    return [expanded];
  }
  const count = parse(z.int().min(0), times);
  const model = {
    ...expanded,
    fields: new Map([...(expanded.fields ?? [])].filter(([key]) => key !== "repeat")),
  };
  if (count * (1 + itemsIn(model)) > MOST_ITEMS) fail(times, `this makes more than ${MOST_ITEMS} items`);
  const copy = copier(model);
  return Array.from({ length: count }, (_unset, index) => copy(index + 1));
}

/** `{{n}}` counts from 1, and belongs to the innermost item that repeats. */
export function expandRepeats(schema: z.core.$ZodType, input: Input, warnings: string[] = []): Input {
  if (input.items) {
    const element =
      alternativesOf(schema).find((shape) => shape instanceof z.ZodArray)?.element ?? z.unknown();
    return { ...input, items: input.items.flatMap((item) => copiesOf(element, item, warnings)) };
  }
  if (!input.fields) return input;
  const fields = new Map(input.fields);
  for (const [key, field] of input.fields)
    if (field.items || field.fields)
      fields.set(key, expandRepeats(schemaOfField(schema, key), field, warnings));
  return { ...input, fields };
}
