import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import { readPattern } from "../match/pattern.ts";
import { duration, fieldPattern } from "../match/schemas.ts";
import { SpecError, within } from "../match/spec-error.ts";
import { show } from "../match/values.ts";
import type { Names } from "../names.ts";
import { serviceOf } from "../vocabulary.ts";
import type { CallFault } from "./fault.ts";
import type { FaultKind } from "./registry.ts";

const counting = {
  kind: z.string(),
  after: z.int().min(0).optional(),
  times: z
    .union([z.int().min(1), z.enum(["always"])], "expected a whole number from 1, or always")
    .optional(),
  probability: z.number().gt(0).max(1).optional(),
  /** How long the rule lasts from when it is added. */
  for: duration.optional(),
  optional: z.boolean().optional(),
};

const standingTargeting = {
  op: z.string().optional(),
  backend: z.string().optional(),
  agent: z.string().optional(),
  where: fieldPattern.optional(),
};

const callTargeting = {
  ...standingTargeting,
  effect: z.string().optional(),
  writes: z.boolean().optional(),
  committed: z.boolean().optional(),
};

const deliveryTargeting = { turn: z.int().min(1).optional() };

/** A fault as a user states it: what it targets, how often it fires, and its kind's own settings. */
export type Rule = z.output<z.ZodObject<typeof counting & typeof callTargeting & typeof deliveryTargeting>> &
  Fields;

export function ruleSchema(fault: FaultKind): z.ZodType<Rule> {
  const targeting =
    "plan" in fault ? callTargeting : "imposes" in fault ? standingTargeting : deliveryTargeting;
  return z.strictObject({ ...counting, ...targeting, ...fault.settings }) as unknown as z.ZodType<Rule>;
}

/** Refuses a rule that could never fire. */
export function readRule(rule: Rule, fault: FaultKind, names: Names): Rule {
  names.turn(rule.turn, ["turn"]);
  if ("imposes" in fault) return readCallRule({ times: "always", optional: true, ...rule }, fault, names);
  return "plan" in fault ? readCallRule(rule, fault, names) : rule;
}

function readCallRule(rule: Rule, fault: Omit<CallFault, "plan">, names: Names): Rule {
  if (rule.committed === false && fault.alwaysLands) {
    throw new SpecError(["committed"], `a ${fault.kind} fault always lands its write; remove "committed"`);
  }
  if (rule.backend !== undefined) names.service(rule.backend, ["backend"]);
  names.agent(rule.agent, ["agent"]);
  const effects = rule.effect === undefined ? [] : names.effects(rule.effect, ["effect"]);
  const named = names
    .operations(rule.op ?? "*", ["op"])
    .filter((op) => rule.backend === undefined || serviceOf(op.id) === rule.backend)
    .filter(
      (op) =>
        effects.length === 0 || effects.some(({ kind }) => op.effects?.some((one) => one.kind === kind)),
    );
  // `committed` asks what happens when a write lands, so it must not be used up on the read before it.
  const aboutWrites = fault.writesOnly || (rule.committed === true && named.some((op) => op.writes));
  const writes = fault.writesOnly ? true : (rule.writes ?? (aboutWrites || undefined));
  const operations = named.filter((op) => writes === undefined || op.writes === writes);
  if (fault.onStreams && !operations.some((op) => op.streams))
    throw new SpecError(
      [],
      'this fault could never fire: only a host under "upstreams" answers with a stream',
    );
  if (operations.length === 0) {
    const what = writes ? "operation that writes" : "operation";
    throw new SpecError([], `this fault could never fire: no ${what} fits all of its targeting`);
  }
  const where = within(["where"], () => readPattern(rule.where, names.subject(operations, effects)));
  return {
    ...rule,
    ...fault.read?.(rule, names),
    ...(writes === undefined ? {} : { writes }),
    ...(where ? { where } : {}),
  };
}

/** "timeout (committed) on zendesk.ticket.update" */
export function describeRule(rule: Rule): string {
  const turn = rule.turn === undefined ? undefined : `turn ${rule.turn}`;
  const target = rule.op ?? rule.effect ?? rule.backend ?? turn;
  return [
    rule.kind,
    rule.committed && "(committed)",
    rule.mode && `(${rule.mode})`,
    target && `on ${target}`,
    rule.where && `where ${show(rule.where)}`,
    rule.agent && `for ${rule.agent}`,
    rule.after && `after ${rule.after}`,
  ]
    .filter(Boolean)
    .join(" ");
}
