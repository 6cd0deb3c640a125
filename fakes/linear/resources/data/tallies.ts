// Sums over issues are kept up to date, since the SDK selects a count or a progress with every get.
import { isDeepStrictEqual } from "node:util";
import type { Table, Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import type { Issue } from "./rows.ts";
import { issues, states } from "./tables.ts";

const GROUPS = ["teamId", "creatorId", "projectId", "projectMilestoneId", "cycleId"] as const;
type Group = (typeof GROUPS)[number];

/** `inScope` leaves out triage and canceled work. In `done` and `pointsDone`, started work counts a quarter. */
const EMPTY_TALLY = { all: 0, unarchived: 0, inScope: 0, done: 0, points: 0, pointsDone: 0 };
type Tally = typeof EMPTY_TALLY;

const DONE_BY_STATE: Record<string, number> = { backlog: 0, unstarted: 0, started: 0.25, completed: 1 };

const tallies: Table<{ key: string; tally: Tally }> = { name: "linear.tallies", key: (row) => row.key };

function addToTally(tables: Tables, tally: Tally, issue: Issue, sign: 1 | -1): Tally {
  const done = issue.trashed ? undefined : DONE_BY_STATE[states.get(tables, issue.stateId)?.type ?? ""];
  const weight = done === undefined ? 0 : sign;
  const points = weight * (issue.estimate ?? 0);
  return {
    all: tally.all + sign,
    unarchived: tally.unarchived + (issue.archivedAt ? 0 : sign),
    inScope: tally.inScope + weight,
    done: tally.done + weight * (done ?? 0),
    points: tally.points + points,
    pointsDone: tally.pointsDone + points * (done ?? 0),
  };
}

/** A world that an older release stored has no sums, so they are counted until its next write. */
export function tallyOf(tables: Tables, group: Group, id: string): Tally {
  return (
    tables.get(tallies, `${group} ${id}`)?.tally ??
    issues.where(tables, group, id).reduce((tally, issue) => addToTally(tables, tally, issue, 1), EMPTY_TALLY)
  );
}

/** Gives the progress as a fraction from 0 to 1, as the schema describes it. */
export function progressOf({ inScope, done, points, pointsDone }: Tally): number {
  if (inScope === 0) return 0;
  const fraction = points > 0 ? pointsDone / points : done / inScope;
  return fraction === 1 && done < inScope ? 0.999 : fraction;
}

function updateTallies(tx: Tx, before: Issue | undefined, after: Issue | undefined): void {
  for (const group of GROUPS) {
    for (const id of new Set([before?.[group], after?.[group]])) {
      if (!id) continue;
      const previous = tallyOf(tx, group, id);
      const without = before?.[group] === id ? addToTally(tx, previous, before, -1) : previous;
      const tally = after?.[group] === id ? addToTally(tx, without, after, 1) : without;
      if (!isDeepStrictEqual(tally, previous)) tx.put(tallies, { key: `${group} ${id}`, tally });
    }
  }
}

/** Every write of an issue must use this function or `deleteIssue`, so that the sums stay right. */
export function saveIssue(tx: Tx, issue: Issue): Issue {
  updateTallies(tx, issues.get(tx, issue.id), issue);
  return issues.put(tx, issue);
}

export function deleteIssue(tx: Tx, issue: Issue): void {
  updateTallies(tx, issue, undefined);
  issues.delete(tx, issue);
}
