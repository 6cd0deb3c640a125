// This file finds the first point at which the steps of two runs differ, which is where the runs part.
import { groupBy } from "../../rules/checks/check.ts";
import { differences } from "../../rules/match/differences.ts";
import { valueAt } from "../../rules/match/values.ts";
import type { Step, StepRecord } from "./steps.ts";

export interface Parting {
  /** With `order`, both runs made both steps, but at this point one made `a` and the other `b`. */
  how: "different" | "only_in_a" | "only_in_b" | "order";
  a: StepRecord | null;
  b: StepRecord | null;
  /** A value is missing where that run's step has none. */
  differences: { path: string; a?: unknown; b?: unknown }[];
}

type Pair = [a: Step, b: Step];

/** Pairs each step of `a` with the first unmatched step of `b` that has the same action. */
function pairUp(a: readonly Step[], b: readonly Step[]): Pair[] {
  const groups = groupBy(b, ({ actionKey }) => actionKey);
  const unmatched = new Map(groups.map((group) => [group[0]?.actionKey, group.reverse()]));
  return a.flatMap((step): Pair[] => {
    const partner = unmatched.get(step.actionKey)?.pop();
    return partner ? [[step, partner]] : [];
  });
}

function diffPair([a, b]: Pair): Parting {
  const found = differences(a.masked, b.masked).map(({ path }) => ({
    path,
    a: valueAt(a.record.facts, path),
    b: valueAt(b.record.facts, path),
  }));
  return { how: "different", a: a.record, b: b.record, differences: found };
}

function isComparable({ record: a }: Step, { record: b }: Step): boolean {
  return a.type === b.type && a.facts.op === b.facts.op;
}

/** Finds the first step of a lane that the other run did not make, with what that run did instead. */
function firstUnpaired(lane: string, runs: readonly (readonly Step[])[], paired: Set<Step>): Parting[] {
  const [a = [], b = []] = runs.map((steps) => steps.filter((step) => step.lane === lane));
  const [inA = -1, inB = -1] = [a, b].map((steps) => steps.findIndex((step) => !paired.has(step)));
  const [first, second] = [a[inA], b[inB]];
  if (first && second && isComparable(first, second)) return [diffPair([first, second])];
  if (first && second && inA === inB) return [{ ...diffPair([first, second]), differences: [] }];
  if (first && (!second || inA < inB))
    return [{ how: "only_in_a", a: first.record, b: null, differences: [] }];
  return second ? [{ how: "only_in_b", a: null, b: second.record, differences: [] }] : [];
}

/** Says whether `later` began after `earlier` had been answered, as far as the gateway saw. */
function follows(later: Step, earlier: Step): boolean {
  return later.record.seq === earlier.record.seq || (earlier.since > 0 && later.since >= earlier.answered);
}

/** Finds two steps of a lane that both runs made in sequence, but in opposite orders. */
function firstSwap(pairs: readonly Pair[]): Parting[] {
  let furthest = -1;
  for (const [index, [a, b]] of pairs.entries()) {
    const earlier = b.record.seq < furthest ? pairs.slice(0, index) : [];
    const swapped = earlier.find(([x, y]) => y.record.seq > b.record.seq && follows(a, x) && follows(y, b));
    if (swapped) return [{ how: "order", a: swapped[0].record, b: b.record, differences: [] }];
    furthest = Math.max(furthest, b.record.seq);
  }
  return [];
}

function earliest(partings: readonly Parting[]): Parting | undefined {
  const seqOf = ({ a, b }: Parting): number => Math.min(a?.seq ?? Infinity, b?.seq ?? Infinity);
  return partings.toSorted((one, other) => seqOf(one) - seqOf(other))[0];
}

/** `reordered` says whether any steps that both runs made came in another order. */
export function findParting(
  a: readonly Step[],
  b: readonly Step[],
): { parting?: Parting; reordered: boolean } {
  const pairs = pairUp(a, b);
  const paired = new Set(pairs.flat());
  const lanes = new Set([...a, ...b].filter((step) => !paired.has(step)).map(({ lane }) => lane));
  const inContent = [
    ...[...lanes].flatMap((lane) => firstUnpaired(lane, [a, b], paired)),
    ...pairs.map(diffPair).filter((parting) => parting.differences.length > 0),
  ];
  // Calls that were sent together can look like a change of order, which must not cover up a change of content.
  const parting = earliest(inContent) ?? earliest(groupBy(pairs, ([{ lane }]) => lane).flatMap(firstSwap));
  const order = pairs.map(([, step]) => step.record.seq);
  return { parting, reordered: order.some((seq, index) => seq < (order[index - 1] ?? 0)) };
}
