// Where the steps of two runs first differ.
import { groupBy } from "../../rules/checks/check.ts";
import { differences } from "../../rules/match/differences.ts";
import { valueAt } from "../../rules/match/values.ts";
import type { Step, StepRecord } from "./steps.ts";

export interface Parting {
  /** `order`: both runs made both steps, and at this point one made `a` and the other `b`. */
  how: "different" | "only_in_a" | "only_in_b" | "order";
  a: StepRecord | null;
  b: StepRecord | null;
  /** A value is missing where that run's step has none. */
  differences: { path: string; a?: unknown; b?: unknown }[];
}

type Pair = [a: Step, b: Step];

/** Gives each step of `a` the first free step of `b` that did the same. */
function pairUp(a: readonly Step[], b: readonly Step[]): Pair[] {
  const free = new Map(groupBy(b, ({ deed }) => deed).map((like) => [like[0]?.deed, like.reverse()]));
  return a.flatMap((step): Pair[] => {
    const partner = free.get(step.deed)?.pop();
    return partner ? [[step, partner]] : [];
  });
}

function contrast([a, b]: Pair): Parting {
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

/** The first step of one lane that the other run did not make, with what that run did in its place. */
function firstUnpaired(lane: string, runs: readonly (readonly Step[])[], paired: Set<Step>): Parting[] {
  const [a = [], b = []] = runs.map((steps) => steps.filter((step) => step.lane === lane));
  const [inA = -1, inB = -1] = [a, b].map((steps) => steps.findIndex((step) => !paired.has(step)));
  const [first, second] = [a[inA], b[inB]];
  if (first && second && isComparable(first, second)) return [contrast([first, second])];
  if (first && second && inA === inB) return [{ ...contrast([first, second]), differences: [] }];
  if (first && (!second || inA < inB))
    return [{ how: "only_in_a", a: first.record, b: null, differences: [] }];
  return second ? [{ how: "only_in_b", a: null, b: second.record, differences: [] }] : [];
}

/** Whether `later` began after `earlier` had been answered, as far as the gateway saw. */
function follows(later: Step, earlier: Step): boolean {
  return later.record.seq === earlier.record.seq || (earlier.since > 0 && later.since >= earlier.answered);
}

/** Two steps of one lane that each run made one after the other, but the other way round. */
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
    ...pairs.map(contrast).filter((parting) => parting.differences.length > 0),
  ];
  // Calls that were sent together can look like a change of order, which must not cover up a change of content.
  const parting = earliest(inContent) ?? earliest(groupBy(pairs, ([{ lane }]) => lane).flatMap(firstSwap));
  const order = pairs.map(([, step]) => step.record.seq);
  return { parting, reordered: order.some((seq, index) => seq < (order[index - 1] ?? 0)) };
}
