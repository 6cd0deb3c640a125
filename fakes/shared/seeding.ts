import { z } from "zod";
import { describeUnknownName } from "../../rules/match/nearest.ts";
import { type Path, SpecError } from "../../rules/match/spec-error.ts";
import { asText } from "../../rules/match/values.ts";

/** Lets a seed set any of the vendor's fields that have a default. Text fields keep their source text. */
export function overridesOf(defaults: object): Record<string, z.ZodType> {
  const fields = Object.entries(defaults).map(([field, value]) => {
    if (typeof value === "string") return [field, z.string().optional()];
    return [field, (typeof value === "boolean" ? z.boolean() : z.unknown()).optional()];
  });
  return Object.fromEntries(fields);
}

/** Refuses two items with the same value of `field`, since the later would silently replace the earlier. */
export function assertUnique<Item>(items: readonly Item[], field: keyof Item & string, path: Path): void {
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    const value = item[field];
    if (value === undefined || value === null) continue;
    if (seen.has(asText(value)))
      throw new SpecError([...path, index, field], `${field} ${value} is used twice`);
    seen.add(asText(value));
  }
}

/** Throws the error for a seed or a turn that names something which is not there. */
export function throwUnknownName(
  what: string,
  name: string | number,
  known: Iterable<string | number>,
  path: Path,
): never {
  throw new SpecError(path, describeUnknownName(what, String(name), [...known].map(String)));
}

export const isoTime = z
  .string()
  .refine((text) => !Number.isNaN(Date.parse(text)), "expected a time such as 2026-01-01T09:00:00Z");

/** Guesses a name from an address: "mina.okafor@example.com" gives "Mina Okafor". */
export function nameFromEmail(email: string): string {
  const words = email.replace(/@.*/, "").split(/[._-]+/);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(" ");
}

export function keyedBy<Row>(rows: Iterable<Row>, keyOf: (row: Row) => string | number): Record<string, Row> {
  return Object.fromEntries([...rows].map((row) => [keyOf(row), row]));
}

export function withoutUndefined<Value extends object>(
  value: Value,
): { [Key in keyof Value]: Exclude<Value[Key], undefined> } {
  // Nearly every call comes through here, and a loop is several times quicker than entries and filter.
  const kept: Partial<Value> = {};
  for (const key in value) {
    if (key === "__proto__")
      Object.defineProperty(kept, key, Object.getOwnPropertyDescriptor(value, key) ?? {});
    else if (value[key] !== undefined) kept[key] = value[key];
  }
  return kept as never;
}
