// The terms in which Block Kit's limits are written. Slack names each problem by a JSON pointer.
import { asText, isRecord } from "../../rules/match/values.ts";

export interface Findings {
  errors: string[];
  /** Properties that the fake does not know, and so cannot judge. */
  strange: Set<string>;
}

export type Rule = (value: unknown, pointer: string, found: Findings) => void;
type Rules = Readonly<Record<string, Rule>>;

function complain(found: Findings, pointer: string, problem: string): void {
  found.errors.push(`${problem} [json-pointer:${pointer}]`);
}

export const anything: Rule = () => {};

export function chars(most: number, least = 1): Rule {
  return (value, pointer, found) => {
    if (typeof value !== "string") complain(found, pointer, "must provide a string");
    else if (value.length < least) complain(found, pointer, "must be more than 0 characters");
    else if (value.length > most && [...value].length > most)
      complain(found, pointer, `must be less than ${most + 1} characters`);
  };
}

export function among(...allowed: string[]): Rule {
  return (value, pointer, found) => {
    if (!allowed.includes(value as string)) complain(found, pointer, "must be a valid enum value");
  };
}

/** `distinct` is a property that no two items may share. */
export function items(rule: Rule, most: number, { least = 1, distinct = "" } = {}): Rule {
  return (value, pointer, found) => {
    if (!Array.isArray(value)) return complain(found, pointer, "must provide an array");
    if (value.length < least) complain(found, pointer, `must provide at least ${least} items`);
    if (value.length > most) complain(found, pointer, `no more than ${most} items allowed`);
    const seen = new Set<unknown>();
    for (const [index, item] of value.entries()) {
      rule(item, `${pointer}/${index}`, found);
      const id = isRecord(item) ? item[distinct] : undefined;
      if (id && seen.has(id)) complain(found, `${pointer}/${index}`, `${distinct} "${id}" already exists`);
      seen.add(id);
    }
  };
}

/** `others` lists every further property, where all are known. Of `oneOf`, at least one must be there. */
export function shape(
  required: Rules,
  optional: Rules = {},
  { others, oneOf }: { others?: string[]; oneOf?: string[] } = {},
): Rule {
  const rules = new Map(Object.entries({ type: anything, ...required, ...optional }));
  return (value, pointer, found) => {
    if (!isRecord(value)) return complain(found, pointer, "must provide an object");
    const isMissing = (name: string): boolean => value[name] === undefined || value[name] === null;
    for (const name of Object.keys(required).filter(isMissing))
      complain(found, pointer, `missing required field: ${name}`);
    if (oneOf?.every(isMissing)) complain(found, pointer, `must define either ${oneOf.join(" or ")}`);
    for (const [name, field] of Object.entries(value)) {
      if (!isMissing(name)) rules.get(name)?.(field, `${pointer}/${name}`, found);
      if (others && !rules.has(name) && !others.includes(name)) found.strange.add(`${value.type}.${name}`);
    }
  };
}

export function all(...rules: Rule[]): Rule {
  return (value, pointer, found) => {
    for (const rule of rules) rule(value, pointer, found);
  };
}

export function byType(rules: Rules): Rule {
  return (value, pointer, found) => {
    if (!isRecord(value)) return complain(found, pointer, "must provide an object");
    const type = asText(value.type);
    if (value.type === undefined) complain(found, pointer, "missing required field: type");
    else if (Object.hasOwn(rules, type)) rules[type]?.(value, pointer, found);
    else complain(found, `${pointer}/type`, `unsupported type: ${type}`);
  };
}
