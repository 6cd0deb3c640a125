import { z } from "zod";
import { isOperator, type OperatorName, operators, regexOf } from "./match.ts";
import { spelling, unknownName } from "./nearest.ts";
import { alternativesOf, isLoose } from "./schemas.ts";
import { SpecError, within } from "./spec-error.ts";
import { isRecord } from "./values.ts";

type Schema = z.core.$ZodType;

/** What a pattern will be matched against. */
export interface Subject {
  schemas: readonly Schema[];
  /** The field's name, below the top. */
  field?: string;
  /** Turns another name for a value into the one that records hold. */
  resolve?(field: string, value: string): string;
}

export const ANYTHING: Subject = { schemas: [z.unknown()] };

/** Lists are matched by their items, so they are looked through. */
function shapesOf(schemas: readonly Schema[]): Schema[] {
  return schemas
    .flatMap(alternativesOf)
    .flatMap((one) => (one instanceof z.ZodArray ? shapesOf([one.element]) : [one]));
}

function listedFields(subject: Subject): [string, Schema][] {
  return shapesOf(subject.schemas).flatMap((shape) =>
    shape instanceof z.ZodObject ? Object.entries(shape.shape) : [],
  );
}

function isOpen(subject: Subject): boolean {
  return shapesOf(subject.schemas).some(
    (shape) =>
      shape instanceof z.ZodUnknown ||
      shape instanceof z.ZodRecord ||
      (shape instanceof z.ZodObject && isLoose(shape)),
  );
}

/** Checks a dotted field name, and gives it as records spell it. */
export function readField(name: string, subject: Subject): { name: string; subject: Subject } {
  let inner = subject;
  const parts = name.split(".").map((part) => {
    const isList = inner.schemas.flatMap(alternativesOf).some((shape) => shape instanceof z.ZodArray);
    if (isList && /^-?\d+$/.test(part)) return part;
    const listed = listedFields(inner);
    const found = listed.filter(([field]) => spelling(field) === spelling(part));
    if (found[0] === undefined && !isOpen(inner) && !(isList && part === "length")) {
      const known = listed.map(([field]) => field);
      const message = known.length
        ? unknownName("field", part, known)
        : unknownName("operator", part, Object.keys(operators));
      throw new SpecError([], message, true);
    }
    const field = found[0]?.[0] ?? part;
    const schemas = found.map(([, schema]) => schema);
    inner = { ...inner, field, schemas: isOpen(inner) || !schemas.length ? ANYTHING.schemas : schemas };
    return field;
  });
  return { name: parts.join("."), subject: inner };
}

/** Refuses a pattern that could never match for a slip in it, and gives it as records spell it. */
export function readPattern<Pattern>(pattern: Pattern, subject: Subject): Pattern {
  if (Array.isArray(pattern)) {
    return pattern.map((item, index) => within([index], () => readPattern(item, subject))) as Pattern;
  }
  if (!isRecord(pattern)) return readLiteral(pattern, subject) as Pattern;
  const entries = Object.entries(pattern).map(([key, operand]) =>
    within([key], () => {
      const operator = spelling(key);
      if (isOperator(operator) && !listedFields(subject).some(([field]) => field === key)) {
        return [operator, readOperand(operator, operand, subject)];
      }
      const field = readField(key, subject);
      return [field.name, readPattern(operand, field.subject)];
    }),
  );
  return Object.fromEntries(entries);
}

function readLiteral(value: unknown, subject: Subject): unknown {
  if (typeof value !== "string") return value;
  const shapes = shapesOf(subject.schemas);
  if (shapes.every((shape) => shape instanceof z.ZodEnum)) {
    const options = shapes.flatMap((shape) => shape.options.map(String));
    if (!options.includes(value))
      throw new SpecError([], unknownName(subject.field ?? "value", value, options));
  }
  return subject.field && subject.resolve ? subject.resolve(subject.field, value) : value;
}

function readOperand(operator: OperatorName, operand: unknown, subject: Subject): unknown {
  const demand = (holds: boolean, what: string): unknown => {
    if (!holds) throw new SpecError([], `"${operator}" takes ${what}`);
    return operand;
  };
  switch (operator) {
    case "gt":
    case "gte":
    case "lt":
    case "lte":
      return demand(typeof operand === "number" || typeof operand === "string", "a number or text");
    case "exists":
      return demand(typeof operand === "boolean", "true or false");
    case "in":
    case "not_in":
      return readPattern(demand(Array.isArray(operand), "a list"), subject);
    case "length":
      return readPattern(operand, { schemas: [z.number()] });
    case "matches":
      demand(typeof operand === "string", "a regular expression as text, such as /refund(ed)?/i");
      try {
        regexOf(String(operand));
      } catch (error) {
        throw new SpecError([], (error as Error).message);
      }
      return operand;
    case "contains":
    case "icontains":
    case "not_contains":
      demand(operand !== null && operand !== "", "something to look for");
      return isRecord(operand) ? readPattern(operand, subject) : operand;
    default:
      return readPattern(operand, subject);
  }
}
