// Faults and assertions are read here, whether they come from a file, the control API or the library.
import { z } from "zod";
import type { Assertion } from "../../../rules/checks/check.ts";
import { checks, readAssertion } from "../../../rules/checks/registry.ts";
import { type FaultKind, faultKinds } from "../../../rules/faults/registry.ts";
import { type Rule, readRule, ruleSchema } from "../../../rules/faults/rule.ts";
import { describeUnknownName, likelyTypoOf } from "../../../rules/match/nearest.ts";
import type { Names } from "../../../rules/names.ts";
import {
  existingPath,
  fail,
  failAtKey,
  fieldOf,
  type Input,
  itemsOf,
  locateErrors,
  readEach,
} from "../parsing/input.ts";
import { parse } from "../parsing/parse.ts";
import { matchKeyword } from "../parsing/scalars.ts";

/** Fails for a map that has none of `keys`. It blames a likely typo, or else a key that is not among `otherKeys`. */
function failForMissingKey(input: Input, what: string, keys: string[], otherKeys?: string[]): never {
  const unknown = [...(input.fields ?? [])].filter(([key]) => !otherKeys?.includes(key));
  const blamed = unknown.find(([key]) => likelyTypoOf(key, keys)) ?? (otherKeys && unknown[0]);
  if (blamed) failAtKey(blamed[1], describeUnknownName("key", blamed[0], keys));
  const quoted = keys.map((key) => `"${key}"`).join(", ");
  return fail(input, `${what} needs ${keys.length > 1 ? "one of " : ""}${quoted}`);
}

function readFault(input: Input, names: Names): Rule {
  const typed = fieldOf(input, "kind") ?? failForMissingKey(input, "a fault", ["kind"]);
  const kind = matchKeyword(typed, "fault kind", [...faultKinds.keys()]);
  const fault = faultKinds.get(kind) as FaultKind;
  return locateErrors(input, () => readRule({ ...parse(ruleSchema(fault), input), kind }, fault, names));
}

export function readFaults(input: Input | undefined, names: Names): Rule[] {
  return readEach(itemsOf(input, "faults"), (item) => readFault(item, names));
}

const CHECK_KEYS = checks.map(({ key }) => key);
const ASSERTION_KEYS = ["name", ...checks.flatMap(({ fields }) => Object.keys(fields))];
const schemas = new Map(
  checks.map((check) => [check, z.strictObject({ name: z.string().optional(), ...check.fields })]),
);

interface AssertionOptions {
  /** The control API never loads a module that a request names. */
  refuseScripts?: boolean;
}

function parseAssertion(input: Input, options: AssertionOptions): Assertion {
  const [check, another] = checks.filter(({ key }) => fieldOf(input, key));
  if (!check) failForMissingKey(input, "an assertion", CHECK_KEYS, ASSERTION_KEYS);
  if (another)
    fail(
      input,
      `an assertion has one check, but this has "${check.key}" and "${another.key}". Start each with "- ".`,
    );
  const argument = fieldOf(input, check.key) as Input;
  if (check.key === "script" && options.refuseScripts)
    fail(argument, "the control API does not run scripts; use `faultgate report --assert`");

  const assertion: Assertion = parse(schemas.get(check) as z.ZodType<Assertion>, input);
  if (check.key === "script")
    return { ...assertion, script: existingPath(argument, String(assertion.script)) };
  if (check.key !== "any_of") return assertion;
  const alternatives = readEach(itemsOf(argument, "assertions"), (item) => parseAssertion(item, options));
  return { ...assertion, any_of: alternatives };
}

export function readAssertions(
  input: Input | undefined,
  names: Names,
  options: AssertionOptions = {},
): Assertion[] {
  return readEach(itemsOf(input, "assertions"), (item) =>
    locateErrors(item, () => readAssertion(parseAssertion(item, options), names)),
  );
}
