import { z } from "zod";

const MS_IN = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Past this, Node's timers fire at once. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** Milliseconds, written as a number or as `250ms`, `2s`, `5m`, `1h`. */
export const duration = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  const [, amount, unit = "ms"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)?$/i.exec(value) ?? [];
  return amount === undefined ? value : Number(amount) * MS_IN[unit.toLowerCase() as keyof typeof MS_IN];
}, z.number("expected milliseconds, or a duration such as 2s").min(0).max(LONGEST_WAIT_MS));

/** Fields to match: see docs/assertions.md. */
export const fieldPattern = z.record(z.string(), z.unknown());

export function oneOrMany<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => [value].flat() as z.output<Item>[]);
}

const alternatives = new WeakMap<z.core.$ZodType, z.core.$ZodType[]>();

/** The schemas that a value may fit, without the wrappers that make it optional or transform it. */
export function alternativesOf(schema: z.core.$ZodType): z.core.$ZodType[] {
  // It is asked for every value of a seed.
  if (!alternatives.has(schema)) alternatives.set(schema, unwrapped(schema));
  return alternatives.get(schema) as z.core.$ZodType[];
}

function unwrapped(schema: z.core.$ZodType): z.core.$ZodType[] {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(alternativesOf);
  if (schema instanceof z.ZodPipe)
    return alternativesOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  const wrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodNullable ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault;
  return wrapper ? alternativesOf(schema.unwrap()) : [schema];
}

/** Whether an object takes keys beyond those that it lists. */
export function isLoose(schema: z.ZodObject): boolean {
  return schema.def.catchall !== undefined && !(schema.def.catchall instanceof z.ZodNever);
}
