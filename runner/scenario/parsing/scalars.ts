// YAML guesses a scalar's type from its spelling. These functions correct the guess by what the schema expects.
import { z } from "zod";
import { describeUnknownName, toSnakeCase } from "../../../rules/match/nearest.ts";
import { booleanIn, numberIn } from "../../../rules/match/values.ts";
import { fail, type Input } from "./input.ts";

const TEXT_OPERATORS = ["contains", "icontains", "not_contains", "matches"];

/** Where any type will do, a number is text if reading it as one would lose something: +1415…, 007, a `ts`. */
export function looseScalar({ value, source }: Input, key = ""): unknown {
  if (typeof value !== "number" || source === undefined) return value;
  const lossy =
    /^(\+|-?0[\dxo])|\.\d{6,}$/.test(source) && (String(value) !== source || /^\d{10}\.\d{6}$/.test(source));
  const tooBig = !Number.isFinite(value) || Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return lossy || tooBig || TEXT_OPERATORS.includes(toSnakeCase(key)) ? source : value;
}

/** Finds the option that was meant, so that `Rate-Limit` and `rateLimit` both give `rate_limit`. */
export function matchKeyword(input: Input, what: string, options: readonly string[]): string {
  const typed = input.source ?? String(input.value);
  const letters = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");
  const meant = options.find((option) => letters(option) === letters(typed));
  return meant ?? fail(input, describeUnknownName(what, typed, options));
}

export function scalarFor(shapes: readonly z.core.$ZodType[], input: Input, key: string): unknown {
  const { value, source } = input;
  const accepts = (type: abstract new (...args: never[]) => unknown): boolean =>
    shapes.some((shape) => shape instanceof type);
  const acceptsBoolean = accepts(z.ZodBoolean) || accepts(z.ZodLiteral);
  if (typeof value === "number" && accepts(z.ZodNumber))
    return accepts(z.ZodString) ? looseScalar(input) : value;
  if (typeof value === "boolean" && acceptsBoolean) return value;
  if (typeof value === "function") return value;
  if (accepts(z.ZodString) || accepts(z.ZodStringFormat)) return source ?? String(value);
  const text = String(value).trim();
  if (accepts(z.ZodNumber) && numberIn(text) !== undefined) return numberIn(text);
  if (acceptsBoolean && booleanIn(text) !== undefined) return booleanIn(text);
  const words = shapes.flatMap((shape) => (shape instanceof z.ZodEnum ? shape.options.map(String) : []));
  return words.length > 0 ? matchKeyword(input, key || "value", words) : value;
}
