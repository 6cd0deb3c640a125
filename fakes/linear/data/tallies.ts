// Running sums over issues. The SDK selects a team's count or a project's progress with every get.
import { isDeepStrictEqual } from "node:util";
import type { Table, Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import type { Issue } from "./rows.ts";
import { issues, states } from "./tables.ts";

const GROUPS = ["teamId", "creatorId", "projectId", "projectMilestoneId", "cycleId"] as const;
type Group = (typeof GROUPS)[number];

/** `inScope` leaves out triage and canceled work. In the two sums of what is done, started work is a quarter. */
const NOTHING = { all: 0, unarchived: 0, inScope: 0, done: 0, points: 0, pointsDone: 0 };
export type Tally = typeof NOTHING;

const DONE_BY_STATE: Record<string, number> = { backlog: 0, unstarted: 0, started: 0.25, completed: 1 };

const tallies: Table<{ key: string; tally: Tally }> = { name: "linear.tallies", key: (row) => row.key };

function plus(tables: Tables, tally: Tally, issue: Issue, sign: 1 | -1): Tally {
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
    issues.where(tables, group, id).reduce((tally, issue) => plus(tables, tally, issue, 1), NOTHING)
  );
}

/** From 0 to 1, as the schema describes it. */
export function progressOf({ inScope, done, points, pointsDone }: Tally): number {
  if (inScope === 0) return 0;
  const fraction = points > 0 ? pointsDone / points : done / inScope;
  return fraction === 1 && done < inScope ? 0.999 : fraction;
}

function retally(tx: Tx, before: Issue | undefined, after: Issue | undefined): void {
  for (const group of GROUPS) {
    for (const id of new Set([before?.[group], after?.[group]])) {
      if (!id) continue;
      const was = tallyOf(tx, group, id);
      const without = before?.[group] === id ? plus(tx, was, before, -1) : was;
      const tally = after?.[group] === id ? plus(tx, without, after, 1) : without;
      if (!isDeepStrictEqual(tally, was)) tx.put(tallies, { key: `${group} ${id}`, tally });
    }
  }
}

/** Every write of an issue comes through here or through `dropIssue`. */
export function saveIssue(tx: Tx, issue: Issue): Issue {
  retally(tx, issues.get(tx, issue.id), issue);
  return issues.put(tx, issue);
}

export function dropIssue(tx: Tx, issue: Issue): void {
  retally(tx, issue, undefined);
  issues.delete(tx, issue);
}
