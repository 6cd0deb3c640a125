// Block Kit's limits are written with these rule builders. Slack names each problem by a JSON pointer.
import { asText, isRecord } from "../../../../rules/match/values.ts";

export interface Findings {
  errors: string[];
  /** Properties that the fake does not know, and so cannot judge. */
  unknown: Set<string>;
}

export type Rule = (value: unknown, pointer: string, findings: Findings) => void;
type Rules = Readonly<Record<string, Rule>>;

function addError(findings: Findings, pointer: string, problem: string): void {
  findings.errors.push(`${problem} [json-pointer:${pointer}]`);
}

export const anything: Rule = () => {};

export function chars(max: number, min = 1): Rule {
  return (value, pointer, findings) => {
    if (typeof value !== "string") addError(findings, pointer, "must provide a string");
    else if (value.length < min) addError(findings, pointer, "must be more than 0 characters");
    else if (value.length > max && [...value].length > max)
      addError(findings, pointer, `must be less than ${max + 1} characters`);
  };
}

export function enumOf(...allowed: string[]): Rule {
  return (value, pointer, findings) => {
    if (!allowed.includes(value as string)) addError(findings, pointer, "must be a valid enum value");
  };
}

/** `distinct` is a property that no two items may share. */
export function items(rule: Rule, max: number, { min = 1, distinct = "" } = {}): Rule {
  return (value, pointer, findings) => {
    if (!Array.isArray(value)) return addError(findings, pointer, "must provide an array");
    if (value.length < min) addError(findings, pointer, `must provide at least ${min} items`);
    if (value.length > max) addError(findings, pointer, `no more than ${max} items allowed`);
    const seen = new Set<unknown>();
    for (const [index, item] of value.entries()) {
      rule(item, `${pointer}/${index}`, findings);
      const id = isRecord(item) ? item[distinct] : undefined;
      if (id && seen.has(id)) addError(findings, `${pointer}/${index}`, `${distinct} "${id}" already exists`);
      seen.add(id);
    }
  };
}

/** Checks an object. It needs at least one of `oneOf`. If `others` is given, any further property is unknown. */
export function shape(
  required: Rules,
  optional: Rules = {},
  { others, oneOf }: { others?: string[]; oneOf?: string[] } = {},
): Rule {
  const rules = new Map(Object.entries({ type: anything, ...required, ...optional }));
  return (value, pointer, findings) => {
    if (!isRecord(value)) return addError(findings, pointer, "must provide an object");
    const isMissing = (name: string): boolean => value[name] === undefined || value[name] === null;
    for (const name of Object.keys(required).filter(isMissing))
      addError(findings, pointer, `missing required field: ${name}`);
    if (oneOf?.every(isMissing)) addError(findings, pointer, `must define either ${oneOf.join(" or ")}`);
    for (const [name, field] of Object.entries(value)) {
      if (!isMissing(name)) rules.get(name)?.(field, `${pointer}/${name}`, findings);
      if (others && !rules.has(name) && !others.includes(name)) findings.unknown.add(`${value.type}.${name}`);
    }
  };
}

export function allOf(...rules: Rule[]): Rule {
  return (value, pointer, findings) => {
    for (const rule of rules) rule(value, pointer, findings);
  };
}

export function byType(rules: Rules): Rule {
  return (value, pointer, findings) => {
    if (!isRecord(value)) return addError(findings, pointer, "must provide an object");
    const type = asText(value.type);
    if (value.type === undefined) addError(findings, pointer, "missing required field: type");
    else if (Object.hasOwn(rules, type)) rules[type]?.(value, pointer, findings);
    else addError(findings, `${pointer}/type`, `unsupported type: ${type}`);
  };
}
