import { fitsRegex } from "./regex.ts";
import { Column, isAbsent, isRecord, looselyEqual, numberIn, show, valueAt } from "./values.ts";

type Operator = (actual: unknown, operand: unknown) => boolean;

/** `/refund(ed)?/i`, or a bare expression. */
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

/** Numbers as numbers, and other text, such as ISO times, in alphabetical order. */
function ordered(holds: (difference: number) => boolean): Operator {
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

function anyText(actual: unknown, test: (text: string) => boolean): boolean {
  return [actual].flat().some((item) => !isAbsent(item) && test(textOf(item)));
}

function isIn(actual: unknown, operand: unknown): boolean {
  return [actual].flat().some((item) => [operand].flat().some((option) => looselyEqual(item, option)));
}

export const operators = {
  eq: looselyEqual,
  ne: (actual, operand) =>
    Array.isArray(operand) ? !looselyEqual(actual, operand) : !isIn(actual, [operand]),
  gt: ordered((difference) => difference > 0),
  gte: ordered((difference) => difference >= 0),
  lt: ordered((difference) => difference < 0),
  lte: ordered((difference) => difference <= 0),
  contains,
  icontains: (actual, operand) =>
    [operand]
      .flat()
      .every((part) => anyText(actual, (text) => text.toLowerCase().includes(textOf(part).toLowerCase()))),
  not_contains: (actual, operand) => ![operand].flat().some((part) => contains(actual, part)),
  matches: (actual, operand) => anyText(actual, (text) => fitsRegex(text, regexOf(String(operand)))),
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

/** Whether a pattern only rules things out. Among several candidates, one that passes then proves nothing. */
function onlyExcludes(pattern: unknown): boolean {
  const entries = isRecord(pattern) ? Object.entries(pattern) : [];
  const excludes = ([key, operand]: [string, unknown]): boolean =>
    isOperator(key)
      ? key === "ne" || key.startsWith("not") || (key === "exists" && !operand)
      : onlyExcludes(operand);
  return entries.length > 0 && entries.every(excludes);
}

/** Some of them must fit, or all if the pattern only rules things out. */
export function matchesAmong(candidates: readonly unknown[], pattern: unknown): boolean {
  const fits = (candidate: unknown): boolean => matches(candidate, pattern);
  return onlyExcludes(pattern) ? candidates.every(fits) : candidates.some(fits);
}

export function matches(actual: unknown, pattern: unknown): boolean {
  return mismatches(actual, pattern).length === 0;
}

/** One sentence for each way in which `actual` does not fit. `at` names it in them. */
export function mismatches(actual: unknown, pattern: unknown, at = ""): string[] {
  const miss = (expected: string): string[] => [`${at || "it"} is ${show(actual)}, expected ${expected}`];
  if (Array.isArray(pattern)) {
    return holdsAll(actual instanceof Column ? actual.flat() : actual, pattern) ? [] : miss(show(pattern));
  }
  if (!isRecord(pattern)) {
    const fits = Array.isArray(actual) ? isIn(actual.flat(), [pattern]) : looselyEqual(actual, pattern);
    return fits ? [] : miss(show(pattern));
  }
  const keys = Object.keys(pattern);
  if (Array.isArray(actual) && keys.length > 0 && !keys.some((key) => isOperator(key) || /^-?\d/.test(key))) {
    return matchesAmong(actual, pattern) ? [] : miss(`items like ${show(pattern)}`);
  }
  return Object.entries(pattern).flatMap(([key, operand]) => {
    // A record's own field named `length` or `in` wins over the operator.
    if (isOperator(key) && !(isRecord(actual) && Object.hasOwn(actual, key))) {
      const isEach =
        actual instanceof Column && key !== "length" && !(key === "eq" && Array.isArray(operand));
      const holds = isEach ? matchesAmong(actual, { [key]: operand }) : operators[key](actual, operand);
      return holds ? [] : miss(`${key} ${show(operand)}`);
    }
    return mismatches(valueAt(actual, key), operand, at ? `${at}.${key}` : key);
  });
}

/** A list is a subset match too, except that `[]` means empty: as a subset it could never fail. */
function holdsAll(actual: unknown, wanted: readonly unknown[]): boolean {
  if (!Array.isArray(actual)) return false;
  if (wanted.length === 0) return actual.length === 0;
  return wanted.every((pattern) => actual.some((item) => matches(item, pattern)));
}
