import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Names } from "../names.ts";
import type { Evidence } from "./evidence.ts";

export interface Finding {
  passed: boolean;
  detail: string;
  /** The check itself could not run, which makes the run incomplete and not failed. */
  inconclusive?: boolean;
}

/** One kind of assertion. It is chosen by `key`, which its fields must include. */
export interface Check<Shape extends z.ZodRawShape = z.ZodRawShape, Spec = z.output<z.ZodObject<Shape>>> {
  readonly key: string;
  readonly fields: Shape;
  /** Refuses names that cannot exist, and gives the assertion as records spell them. */
  read?(spec: Spec, names: Names): Spec;
  /** The assertion's name when the user gave none. */
  describe(spec: Spec): string;
  evaluate(spec: Spec, evidence: Evidence): Finding | Promise<Finding>;
}

export type Assertion = Fields & { name?: string };

export function defineCheck<Shape extends z.ZodRawShape>(check: Check<Shape>): Check {
  return check as unknown as Check;
}

/** For a check that is switched on with `true`, or with its options. */
export function trueOr<Shape extends z.ZodRawShape>(
  options: Shape,
): z.ZodType<Partial<z.output<z.ZodObject<Shape>>>> {
  return z
    .union([z.literal(true), z.strictObject(options)], "expected true, or this check's options")
    .transform((value) => (value === true ? {} : value));
}

const MAX_LINES = 10;

/** A headline with one indented line for each thing found. */
export function listed(headline: string, lines: readonly string[]): string {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return [headline, ...[...lines.slice(0, MAX_LINES), ...more].map((line) => `  ${line}`)].join("\n");
}

/** Passes when there is nothing to list. */
export function noneOf(offences: readonly string[], failed: string, passed: string): Finding {
  return offences.length > 0
    ? { passed: false, detail: listed(failed, offences) }
    : { passed: true, detail: passed };
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
