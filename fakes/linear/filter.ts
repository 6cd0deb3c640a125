// One evaluator for every type's filter, as the schema's descriptions define them.
import { isAbsent, isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import type { Tables } from "../../world/table.ts";
import { findIssue } from "./lookups.ts";
import { models, type TypeName } from "./model.ts";
import type { Row } from "./tables.ts";

export interface Scope {
  tables: Tables;
  now: number;
}

type Test<Value> = (value: Value) => boolean;

/** The row fields that a filter may name, beside the model's own. */
const STORED =
  /^(id|number|title|description|priority|estimate|dueDate|body|key|name|email|type|position|(created|updated|archived|started|completed|canceled)At)$/;
const DURATION = /^(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/;
const SECONDS_IN = [365 * 86_400, 30 * 86_400, 7 * 86_400, 86_400, 3600, 60, 1];

/** A timestamp, a date, or a duration from now such as `-P7D`. */
function instant(value: unknown, now: number): number {
  const [whole, minus, ...amounts] = DURATION.exec(String(value)) ?? [];
  if (whole === undefined) return Date.parse(String(value));
  const seconds = amounts.reduce(
    (sum, amount, index) => sum + Number(amount ?? 0) * (SECONDS_IN[index] ?? 0),
    0,
  );
  return now + (minus ? -1000 : 1000) * seconds;
}

const lower = (value: unknown): string => String(value).toLowerCase();
const plain = (value: unknown): string => lower(value).normalize("NFD").replace(/\p{M}/gu, "");

const POSITIVE: Record<string, (value: unknown, operand: unknown) => boolean> = {
  eq: (value, operand) => value === operand,
  in: (value, operand) => (operand as unknown[]).includes(value),
  lt: (value, operand) => Number(value) < Number(operand),
  lte: (value, operand) => Number(value) <= Number(operand),
  gt: (value, operand) => Number(value) > Number(operand),
  gte: (value, operand) => Number(value) >= Number(operand),
  eqIgnoreCase: (value, operand) => lower(value) === lower(operand),
  contains: (value, operand) => String(value).includes(String(operand)),
  containsIgnoreCase: (value, operand) => lower(value).includes(lower(operand)),
  containsIgnoreCaseAndAccent: (value, operand) => plain(value).includes(plain(operand)),
  startsWith: (value, operand) => String(value).startsWith(String(operand)),
  startsWithIgnoreCase: (value, operand) => lower(value).startsWith(lower(operand)),
  endsWith: (value, operand) => String(value).endsWith(String(operand)),
};

const NEGATIONS: Record<string, string> = {
  neq: "eq",
  nin: "in",
  neqIgnoreCase: "eqIgnoreCase",
  notContains: "contains",
  notContainsIgnoreCase: "containsIgnoreCase",
  notStartsWith: "startsWith",
  notEndsWith: "endsWith",
};

function allOf<Value>(tests: Test<Value>[]): Test<Value> {
  return (value) => tests.every((test) => test(value));
}

function givenIn(filter: Fields): [string, unknown][] {
  return Object.entries(filter).filter(([, operand]) => !isAbsent(operand));
}

function comparator(
  comparisons: Fields,
  read: (value: unknown) => unknown = (value) => value,
): Test<unknown> {
  return allOf(
    givenIn(comparisons).map(([name, given]): Test<unknown> => {
      if (name === "null") return (value) => isAbsent(value) === given;
      const compare = POSITIVE[NEGATIONS[name] ?? name];
      if (!compare) throw unsupported(`the comparator "${name}" in a Linear filter`);
      const operand = Array.isArray(given) ? given.map(read) : read(given);
      return (value) => (!isAbsent(value) && compare(read(value), operand)) !== name in NEGATIONS;
    }),
  );
}

function compound<Value>(key: string, parts: unknown, compile: (part: Fields) => Test<Value>): Test<Value> {
  const tests = (parts as Fields[]).map(compile);
  return key === "and" || tests.length === 0 ? allOf(tests) : (value) => tests.some((test) => test(value));
}

function onlyExcludes(filter: unknown): boolean {
  return isRecord(filter) && givenIn(filter).every(([key, inner]) => key in NEGATIONS || onlyExcludes(inner));
}

function collection(type: TypeName, filter: Fields, scope: Scope): Test<Row[]> {
  return allOf(
    givenIn(filter).map(([key, operand]): Test<Row[]> => {
      if (key === "and" || key === "or")
        return compound(key, operand, (part) => collection(type, part, scope));
      if (key === "null") return (rows) => (rows.length === 0) === operand;
      if (key === "length") return (rows) => comparator(operand as Fields)(rows.length);
      // That a field given directly acts as `some` is from memory, not verified.
      const inner = key === "some" || key === "every" ? (operand as Fields) : { [key]: operand };
      const test = compileFilter(type, inner, scope);
      return (rows) =>
        rows.length === 0 ? onlyExcludes(inner) : key === "every" ? rows.every(test) : rows.some(test);
    }),
  );
}

/** Compiled ahead, so that a key which is not modelled is refused even when there are no rows to test. */
export function compileFilter(type: TypeName, filter: Fields, scope: Scope): Test<Row | undefined> {
  const { values = {}, one = {}, many = {} } = models[type];
  const { tables, now } = scope;
  return allOf(
    givenIn(filter).map(([key, given]): Test<Row | undefined> => {
      if (key === "and" || key === "or")
        return compound(key, given, (part) => compileFilter(type, part, scope));
      if (key === "null") return (row) => (row === undefined) === given;
      const operand = given as Fields;
      const [toOne, toMany] = [one[key], many[key]];
      if (toOne) {
        const test = compileFilter(toOne[0], operand, scope);
        return (row) => row !== undefined && test(toOne[1](row, tables));
      }
      if (toMany) {
        const test = collection(toMany[0], operand, scope);
        return (row) => row !== undefined && test(toMany[1](row, tables));
      }
      if (!STORED.test(key) && !values[key]) throw unsupported(`filtering Linear's ${type} by "${key}"`);
      const read = (value: unknown): unknown => {
        if (type === "Issue" && key === "id") return findIssue(tables, String(value))?.id;
        return /At$|Date$/.test(key) ? instant(value, now) : value;
      };
      const test = comparator(operand, read);
      return (row) => row !== undefined && test(values[key] ? values[key](row, tables) : row[key]);
    }),
  );
}
