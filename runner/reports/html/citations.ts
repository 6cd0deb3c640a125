import type { Citations } from "../../../rules/checks/check.ts";
import { serviceOf } from "../../../rules/vocabulary.ts";
import type { Row, StateStep } from "./model.ts";

function overlaps(one: string, other: string): boolean {
  return `${one}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${one}.`);
}

/** A state path stands for the entries that changed it, and the writes to its service that did not land. */
function resolvePath(path: string, rows: readonly Row[], steps: readonly StateStep[]): number[] {
  const writes = steps.filter(
    ({ first, last, changes }) => first === last && changes.some((change) => overlaps(change.path, path)),
  );
  const misses = rows.filter(({ landed, title }) => landed === false && serviceOf(title) === serviceOf(path));
  return [...writes.map(({ last }) => last), ...misses.map(({ seq }) => seq)];
}

/** Returns the cited rows in order, with the attempts that they retry and the requests behind late writes. */
export function findCitedRows(
  { entries, paths = [] }: Citations,
  rows: ReadonlyMap<number, Row>,
  steps: readonly StateStep[],
): Row[] {
  const cited = new Set([
    ...entries,
    ...paths.flatMap((path) => resolvePath(path, [...rows.values()], steps)),
  ]);
  // The loop also visits what it adds, so it follows a chain of retries back to the first attempt.
  for (const seq of cited) {
    const row = rows.get(seq);
    const cause = row?.kind === "late" ? row.of : row?.retryOf;
    if (cause !== undefined) cited.add(cause);
  }
  return [...cited].sort((a, b) => a - b).flatMap((seq) => rows.get(seq) ?? []);
}
