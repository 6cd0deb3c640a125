// Matches values against the patterns of faults and assertions. docs/assertions.md describes the syntax.
import { fitsRegex } from "./regex.ts";
import { Column, isAbsent, isRecord, looselyEqual, numberIn, show, valueAt } from "./values.ts";

type Operator = (actual: unknown, operand: unknown) => boolean;

/** Compiles a regular expression that is written as `/refund(ed)?/i`, or without the slashes. */
export function regexOf(source: string): RegExp {
  const [, body, flags] = /^\/(.*)\/([a-z]*)$/s.exec(source) ?? [];
  return body === undefined ? new RegExp(source) : new RegExp(body, flags);
}

export function looksLikeRegex(text: string): boolean {
  return /^\/.+\/[gimsuy]*$/s.test(text);
}

function textOf(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Creates an operator that compares numbers as numbers, and other text, such as ISO times, alphabetically. */
function comparison(holds: (difference: number) => boolean): Operator {
  return (actual, operand) => {
    const [a, b] = [numberIn(actual), numberIn(operand)];
    if (b !== undefined) return a !== undefined && holds(a - b);
    if (typeof actual !== "string" || typeof operand !== "string") return false;
    return holds(actual === operand ? 0 : actual < operand ? -1 : 1);
  };
}

function contains(actual: unknown, operand: unknown): boolean {
  if (isAbsent(actual)) return false;
  if (Array.isArray(operand)) return operand.every((part) => contains(actual, part));
  if (isRecord(operand)) return matches(actual, operand);
  if (!Array.isArray(actual)) return textOf(actual).includes(String(operand));
  // A list of words (tags) holds whole words; a list of structures (blocks) holds any text in them.
  return actual.some((item) =>
    typeof item === "object" ? contains(item, operand) : looselyEqual(item, operand),
  );
}

function someText(actual: unknown, test: (text: string) => boolean): boolean {
  return [actual].flat().some((item) => !isAbsent(item) && test(textOf(item)));
}

function isIn(actual: unknown, operand: unknown): boolean {
  return [actual].flat().some((item) => [operand].flat().some((option) => looselyEqual(item, option)));
}

export const operators = {
  eq: looselyEqual,
  ne: (actual, operand) =>
    Array.isArray(operand) ? !looselyEqual(actual, operand) : !isIn(actual, [operand]),
  gt: comparison((difference) => difference > 0),
  gte: comparison((difference) => difference >= 0),
  lt: comparison((difference) => difference < 0),
  lte: comparison((difference) => difference <= 0),
  contains,
  icontains: (actual, operand) =>
    [operand]
      .flat()
      .every((part) => someText(actual, (text) => text.toLowerCase().includes(textOf(part).toLowerCase()))),
  not_contains: (actual, operand) => ![operand].flat().some((part) => contains(actual, part)),
  matches: (actual, operand) => someText(actual, (text) => fitsRegex(text, regexOf(String(operand)))),
  in: isIn,
  not_in: (actual, operand) => !isIn(actual, operand),
  exists: (actual, operand) => !isAbsent(actual) === operand,
  length: (actual, operand) =>
    (typeof actual === "string" || Array.isArray(actual)) && matches(actual.length, operand),
  not: (actual, operand) => !matches(actual, operand),
} satisfies Record<string, Operator>;

export type OperatorName = keyof typeof operators;

export function isOperator(key: string): key is OperatorName {
  return Object.hasOwn(operators, key);
}

/** Tells whether a pattern only rules things out. Among several candidates, one that passes then proves nothing. */
function onlyExcludes(pattern: unknown): boolean {
  const entries = isRecord(pattern) ? Object.entries(pattern) : [];
  const excludes = ([key, operand]: [string, unknown]): boolean =>
    isOperator(key)
      ? key === "ne" || key.startsWith("not") || (key === "exists" && !operand)
      : onlyExcludes(operand);
  return entries.length > 0 && entries.every(excludes);
}

/** Tells whether some candidate fits the pattern, or all do if the pattern only rules things out. */
export function matchesAmong(candidates: readonly unknown[], pattern: unknown): boolean {
  const fits = (candidate: unknown): boolean => matches(candidate, pattern);
  return onlyExcludes(pattern) ? candidates.every(fits) : candidates.some(fits);
}

export function matches(actual: unknown, pattern: unknown): boolean {
  return mismatches(actual, pattern).length === 0;
}

/** Gives one sentence for each way in which `actual` does not fit. `at` is its name in those sentences. */
export function mismatches(actual: unknown, pattern: unknown, at = ""): string[] {
  const expected = (what: string): string[] => [`${at || "it"} is ${show(actual)}, expected ${what}`];
  if (!isRecord(pattern)) return fitsLiteral(actual, pattern) ? [] : expected(show(pattern));
  const keys = Object.keys(pattern);
  if (Array.isArray(actual) && keys.length > 0 && !keys.some((key) => isOperator(key) || /^-?\d/.test(key)))
    return matchesAmong(actual, pattern) ? [] : expected(`items like ${show(pattern)}`);
  return Object.entries(pattern).flatMap(([key, operand]) => {
    // A record's own field named `length` or `in` wins over the operator.
    if (isOperator(key) && !(isRecord(actual) && Object.hasOwn(actual, key))) {
      const isPerItem =
        actual instanceof Column && key !== "length" && !(key === "eq" && Array.isArray(operand));
      const holds = isPerItem ? matchesAmong(actual, { [key]: operand }) : operators[key](actual, operand);
      return holds ? [] : expected(`${key} ${show(operand)}`);
    }
    return mismatches(valueAt(actual, key), operand, at ? `${at}.${key}` : key);
  });
}

/** A list matches as a subset, except that `[]` means empty, since as a subset it could never fail. */
function fitsLiteral(actual: unknown, pattern: unknown): boolean {
  if (!Array.isArray(actual)) return !Array.isArray(pattern) && looselyEqual(actual, pattern);
  if (!Array.isArray(pattern)) return isIn(actual.flat(), [pattern]);
  const items = actual instanceof Column ? actual.flat() : actual;
  if (pattern.length === 0) return items.length === 0;
  return pattern.every((wanted) => items.some((item) => matches(item, wanted)));
}
