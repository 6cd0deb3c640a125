// These functions decide which faults to try at each point, and in what order.
import { isStanding } from "../../rules/faults/registry.ts";
import { describeRule, type Rule } from "../../rules/faults/rule.ts";
import { signature } from "../../rules/match/values.ts";
import type { FaultCandidate } from "./candidates.ts";
import type { InjectionPoint } from "./points.ts";

/** One fault at one point of a run. */
export interface Injection {
  candidate: FaultCandidate;
  point: InjectionPoint;
  rule: Rule;
  /** Injections with equal rules have the same key. */
  key: string;
  /** The baseline run has no such point: only an earlier fault leads there. */
  isOnRetryPath: boolean;
  /** The lowest rank is tried first. */
  rank: number;
}

/** The faults that are injected together in one run, in the order in which they fire. */
export type Injections = readonly Injection[];

export function describeInjections(injections: Injections): string {
  return injections
    .map(({ rule, candidate: { label } }) => describeRule(rule) + (label ? `, ${label}` : ""))
    .join(", then ");
}

export function injectionsAt(
  point: InjectionPoint,
  candidates: readonly FaultCandidate[],
  isOnRetryPath: boolean,
): Injection[] {
  const { op, after = 0 } = point.targeting;
  // Retry paths come first, while guarded writes and later occurrences of a call come later.
  const offset = (point.isGuarded ? 2.5 : 0) + (isOnRetryPath ? -candidates.length : Math.min(after, 3) * 2);
  return candidates.flatMap((candidate, position) => {
    if (!(candidate.appliesTo?.(point) ?? point.type === "write")) return [];
    // A read of the baseline run is left alone, unless the fault changes what it returns.
    if (point.type === "read" && !isOnRetryPath && !isStanding(candidate)) return [];
    // A standing fault holds for the whole run, so it targets every call of the operation.
    const targeting = isStanding(candidate) ? { op } : point.targeting;
    const rule = { kind: candidate.kind, ...candidate.settings, ...targeting };
    return { candidate, point, rule, key: signature(rule), isOnRetryPath, rank: position + offset };
  });
}
