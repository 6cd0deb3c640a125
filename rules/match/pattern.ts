import { z } from "zod";
import { isOperator, looksLikeRegex, type OperatorName, operators, regexOf } from "./match.ts";
import { spelling, unknownName } from "./nearest.ts";
import { alternativesOf, isLoose } from "./schemas.ts";
import { SpecError, within } from "./spec-error.ts";
import { booleanIn, isAbsent, isRecord, numberIn } from "./values.ts";

type Schema = z.core.$ZodType;

/** What a pattern will be matched against. */
export interface Subject {
  schemas: readonly Schema[];
  /** The field's name, below the top. */
  field?: string;
  /** Text is meant as it stands, even if it looks like a regular expression. */
  isExact?: boolean;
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

/** Whether the subject may hold a field that it does not list. */
function isOpenTo(subject: Subject, field: string): boolean {
  return shapesOf(subject.schemas).some((shape) => {
    if (shape instanceof z.ZodObject) return isLoose(shape) && !Object.hasOwn(shape.shape, field);
    return shape instanceof z.ZodUnknown || shape instanceof z.ZodRecord;
  });
}

/** Checks a dotted field name, and gives it as records spell it. */
export function readField(name: string, subject: Subject): { name: string; subject: Subject } {
  let inner = subject;
  const parts = name.split(".").map((part) => {
    const isList = inner.schemas.flatMap(alternativesOf).some((shape) => shape instanceof z.ZodArray);
    if (isList && /^-?\d+$/.test(part)) return part;
    const listed = listedFields(inner);
    const found = listed.filter(([field]) => spelling(field) === spelling(part));
    if (found[0] === undefined && !isOpenTo(inner, part) && !(isList && part === "length")) {
      const known = listed.map(([field]) => field);
      const message = known.length
        ? unknownName("field", part, known)
        : unknownName("operator", part, Object.keys(operators));
      throw new SpecError([], message, true);
    }
    const field = found[0]?.[0] ?? part;
    const schemas = found.map(([, schema]) => schema);
    // The two ends of a change are values of the field that changed.
    const holder = inner.field !== undefined && (field === "from" || field === "to") ? inner.field : field;
    inner = {
      ...inner,
      field: holder,
      schemas: isOpenTo(inner, field) || !schemas.length ? ANYTHING.schemas : schemas,
    };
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

function refuseRegex(text: string, otherwise: string): never {
  throw new SpecError(
    [],
    `this would be read as plain text. For a regular expression, write { matches: "${text}" }${otherwise}`,
  );
}

function readLiteral(value: unknown, subject: Subject): unknown {
  const { field = "value" } = subject;
  const shapes = shapesOf(subject.schemas);
  if (isAbsent(value)) return value;
  if (shapes.every((shape) => shape instanceof z.ZodObject)) {
    const fields = [...new Set(listedFields(subject).map(([name]) => name))];
    throw new SpecError(
      [],
      `${field} holds fields, so it can never equal this. Name one of: ${fields.join(", ")}`,
    );
  }
  if (typeof value !== "string") return value;
  if (shapes.some((shape) => shape instanceof z.ZodBoolean)) {
    const meant = booleanIn(value);
    if (meant !== undefined) return meant;
    if (shapes.every((shape) => shape instanceof z.ZodBoolean))
      throw new SpecError([], `${field} is true or false`);
  }
  if (shapes.every((shape) => shape instanceof z.ZodEnum)) {
    const options = shapes.flatMap((shape) => shape.options.map(String));
    if (!options.includes(value)) throw new SpecError([], unknownName(field, value, options));
  }
  if (looksLikeRegex(value) && !subject.isExact) refuseRegex(value, ", and for this very text, use eq");
  return subject.field && subject.resolve ? subject.resolve(subject.field, value) : value;
}

/** What `contains` looks for: text as it stands, a pattern, or a list of those. */
function readSought(sought: unknown, subject: Subject): unknown {
  if (Array.isArray(sought))
    return sought.map((one, index) => within([index], () => readSought(one, subject)));
  return isRecord(sought) ? readPattern(sought, subject) : sought;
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
      return demand(
        numberIn(operand) !== undefined || (typeof operand === "string" && /^\d{4}-\d\d/.test(operand)),
        "a number or an ISO time",
      );
    case "exists":
      return (
        (typeof operand === "string" ? booleanIn(operand) : undefined) ??
        demand(typeof operand === "boolean", "true or false")
      );
    case "in":
    case "not_in":
      return readPattern(demand(Array.isArray(operand), "a list"), { ...subject, isExact: true });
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
      // With no flag it could be part of a path.
      if (typeof operand === "string" && looksLikeRegex(operand) && !operand.endsWith("/"))
        refuseRegex(operand, "");
      return readSought(operand, subject);
    default:
      return readPattern(operand, { ...subject, isExact: subject.isExact || operator !== "not" });
  }
}
