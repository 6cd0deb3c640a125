import { isDeepStrictEqual } from "node:util";
import { z } from "zod";

export type Changes = Record<string, { from: unknown; to: unknown }>;

/** Builds the schema of an update effect's `changes`, which has `{field: {from, to}}` for each of these fields. */
export function changesSchema(fields: Readonly<Record<string, z.ZodType>>): z.ZodType<Changes> {
  const shape = Object.entries(fields).map(([field, value]) => [
    field,
    z.object({ from: value, to: value }).optional(),
  ]);
  return z.object(Object.fromEntries(shape)) as z.ZodType<Changes>;
}

export function changesBetween<Row>(
  before: Row,
  after: Row,
  fields: readonly (keyof Row & string)[],
): Changes {
  const changed = fields.filter((field) => !isDeepStrictEqual(before[field] ?? null, after[field] ?? null));
  return Object.fromEntries(
    changed.map((field) => [field, { from: before[field] ?? null, to: after[field] ?? null }]),
  );
}
