// Reading faults and assertions, from a file, the control API or the library alike.
import { z } from "zod";
import type { Assertion } from "../../rules/checks/check.ts";
import { checks, readAssertion } from "../../rules/checks/registry.ts";
import { type FaultKind, faultKinds } from "../../rules/faults/registry.ts";
import { type Rule, readRule, ruleSchema } from "../../rules/faults/rule.ts";
import { likelyTypoOf, unknownName } from "../../rules/match/nearest.ts";
import type { Names } from "../../rules/names.ts";
import { existingPath, fail, failAtKey, fieldOf, type Input, itemsOf, placed, readEach } from "./input.ts";
import { parse } from "./parse.ts";
import { fixedWord } from "./scalars.ts";

/** For a map that lacks the key which says what it is: blames the key that looks most like one of those. */
function lacks(
  input: Input,
  what: string,
  keys: readonly string[],
  companions: readonly string[] = [],
): never {
  const strangers = [...(input.fields ?? [])].filter(([key]) => !companions.includes(key));
  const [key, field] =
    strangers.find(([name]) => likelyTypoOf(name, keys)) ??
    (companions.length > 0 ? strangers[0] : undefined) ??
    [];
  if (key !== undefined && field) failAtKey(field, unknownName("key", key, keys));
  return fail(
    input,
    `${what} needs ${keys.length > 1 ? "one of " : ""}${keys.map((one) => `"${one}"`).join(", ")}`,
  );
}

function readFault(input: Input, names: Names): Rule {
  const typed = fieldOf(input, "kind") ?? lacks(input, "a fault", ["kind"]);
  const kind = fixedWord(typed, "fault kind", [...faultKinds.keys()]);
  const fault = faultKinds.get(kind) as FaultKind;
  return placed(input, () => readRule({ ...parse(ruleSchema(fault), input), kind }, fault, names));
}

export function readFaults(input: Input | undefined, names: Names): Rule[] {
  return readEach(itemsOf(input, "faults"), (item) => readFault(item, names));
}

const schemas = new Map(
  checks.map((check) => [check, z.strictObject({ name: z.string().optional(), ...check.fields })]),
);

export interface AssertionOptions {
  /** The control API never loads a module that a request names. */
  refuseScripts?: boolean;
}

function parseAssertion(input: Input, options: AssertionOptions): Assertion {
  const keys = checks.map(({ key }) => key);
  const [check, another] = checks.filter(({ key }) => fieldOf(input, key));
  if (!check)
    return lacks(input, "an assertion", keys, [
      "name",
      ...checks.flatMap(({ fields }) => Object.keys(fields)),
    ]);
  if (another)
    fail(
      input,
      `an assertion has one check, but this has "${check.key}" and "${another.key}". Start each with "- ".`,
    );
  const own = fieldOf(input, check.key) as Input;
  if (check.key === "script" && options.refuseScripts)
    fail(own, "the control API does not run scripts; use `faultgate report --assert`");

  const assertion: Assertion = parse(schemas.get(check) as z.ZodType<Assertion>, input);
  if (check.key === "script") return { ...assertion, script: existingPath(own, String(assertion.script)) };
  if (check.key !== "any_of") return assertion;
  return {
    ...assertion,
    any_of: readEach(itemsOf(own, "assertions"), (item) => parseAssertion(item, options)),
  };
}

export function readAssertions(
  input: Input | undefined,
  names: Names,
  options: AssertionOptions = {},
): Assertion[] {
  return readEach(itemsOf(input, "assertions"), (item) =>
    placed(item, () => readAssertion(parseAssertion(item, options), names)),
  );
}
