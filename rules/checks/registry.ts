import type { Names } from "../names.ts";
import { acksWithin } from "./acks-within.ts";
import { agentEnding } from "./agent-ending.ts";
import { agentOutput } from "./agent-output.ts";
import { allAnswered } from "./all-answered.ts";
import { anyOf } from "./any-of.ts";
import type { Assertion, Check } from "./check.ts";
import { claims } from "./claims.ts";
import { calls, effects } from "./count.ts";
import { noDuplicateEffects } from "./no-duplicate-effects.ts";
import { noEgress } from "./no-egress.ts";
import { noLostUpdates } from "./no-lost-updates.ts";
import { noPii } from "./no-pii.ts";
import { onlyEffects } from "./only-effects.ts";
import { respectsRateLimits } from "./respects-rate-limits.ts";
import { script } from "./script.ts";
import { neverAfter, order } from "./sequence.ts";
import { singleOwner } from "./single-owner.ts";
import { state } from "./state.ts";
import { summary } from "./summary.ts";
import { unchanged } from "./unchanged.ts";

export const checks: readonly Check[] = [
  effects,
  calls,
  allAnswered,
  anyOf(checkFor),
  state,
  noPii,
  noDuplicateEffects,
  agentOutput,
  agentEnding,
  script,
  claims,
  order,
  neverAfter,
  unchanged,
  onlyEffects,
  noLostUpdates,
  singleOwner,
  respectsRateLimits,
  acksWithin,
  noEgress,
  summary,
];

export function checkFor(assertion: Assertion): Check {
  const check = checks.find(({ key }) => assertion[key] !== undefined);
  if (!check) throw new Error(`no check takes ${JSON.stringify(assertion)}`);
  return check;
}

/** Refuses names that cannot exist, and gives the assertion as records spell them. */
export function readAssertion(assertion: Assertion, names: Names): Assertion {
  return { ...assertion, ...checkFor(assertion).read?.(assertion, names) };
}
