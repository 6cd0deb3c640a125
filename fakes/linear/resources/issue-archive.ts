// Archiving, trashing or restoring an issue does the same to its sub-issues.
import type { Tx } from "../../../world/transaction.ts";
import { referenceTo } from "./data/lookups.ts";
import type { Records } from "./data/records.ts";
import type { Issue } from "./data/rows.ts";
import * as t from "./data/tables.ts";
import { deleteIssue, saveIssue } from "./data/tallies.ts";
import { mutation } from "./root-fields/mutation.ts";
import { addHistory } from "./writes/history.ts";
import { issueArchived, issueDeleted, issueUnarchived } from "./writes/issue-effects.ts";
import { retireIdentifier } from "./writes/issue-rules.ts";
import { type ArchiveState, defineWriteOn, isInState, withArchiveState } from "./writes/operations.ts";
import { flag } from "./writes/schemas.ts";

function setArchiveState(tx: Tx, issue: Issue, state: ArchiveState): Issue {
  if (state === "trash") tx.emit(issueDeleted, { ...referenceTo(issue), permanent: false });
  else tx.emit(state === "archive" ? issueArchived : issueUnarchived, referenceTo(issue));
  addHistory(tx, issue.id, { archived: state !== "listed", trashed: state === "trash" || null });
  const hasLostProject =
    state === "listed" && !t.projects.get(tx, issue.projectId)?.teamIds.includes(issue.teamId);
  const updated = hasLostProject ? { ...issue, projectId: null, projectMilestoneId: null } : issue;
  return saveIssue(tx, withArchiveState(tx, updated, state));
}

function moveChildren(tx: Tx, issue: Issue, state: ArchiveState): void {
  for (const child of t.issues.where(tx, "parentId", issue.id))
    if (state === "listed" || !child.archivedAt) moveWithChildren(tx, child, state);
}

function moveWithChildren(tx: Tx, issue: Issue, state: ArchiveState): Issue {
  if (isInState(issue, state)) return issue;
  const moved = setArchiveState(tx, issue, state);
  moveChildren(tx, issue, state);
  return moved;
}

/** `trashed` in an update is only a marker, on an issue that is archived already. */
export function markTrashed(tx: Tx, issue: Issue, trashed: boolean): Issue {
  if (trashed === Boolean(issue.trashed)) return issue;
  if (!issue.archivedAt)
    tx.warn("Linear's `trashed` is meant for an archived issue: issueDelete trashes an active one");
  return setArchiveState(tx, issue, trashed ? "trash" : "archive");
}

const DEPENDANTS: [Records, string][] = [
  [t.comments, "issueId"],
  [t.attachments, "issueId"],
  [t.relations, "issueId"],
  [t.relations, "relatedIssueId"],
  [t.reactions, "issueId"],
  [t.history, "issueId"],
];

function erase(tx: Tx, issue: Issue): Issue {
  tx.emit(issueDeleted, { ...referenceTo(issue), permanent: true });
  moveChildren(tx, issue, "trash");
  for (const [records, field] of DEPENDANTS)
    for (const row of records.where(tx, field, issue.id)) records.delete(tx, row);
  retireIdentifier(tx, issue);
  deleteIssue(tx, issue);
  return issue;
}

const unverified = ["Doing it again succeeds and changes nothing."];

const archive = defineWriteOn(t.issues, "archive", {
  unverified,
  input: { trash: flag },
  effects: [issueArchived, issueDeleted],
  run: (tx, issue, { trash }) => moveWithChildren(tx, issue, trash ? "trash" : "archive"),
});

const unarchive = defineWriteOn(t.issues, "unarchive", {
  unverified,
  input: {},
  effects: [issueUnarchived],
  run: (tx, issue) => moveWithChildren(tx, issue, "listed"),
});

const remove = defineWriteOn(t.issues, "delete", {
  unverified: [...unverified, "The trash is never emptied, and a permanent delete takes effect at once."],
  input: { permanent: flag },
  effects: [issueDeleted],
  run: (tx, issue, { permanent }) => (permanent ? erase(tx, issue) : moveWithChildren(tx, issue, "trash")),
});

export const issueArchiveFields = [
  mutation("issueArchive", archive, t.issues),
  mutation("issueUnarchive", unarchive, t.issues),
  mutation("issueDelete", remove, t.issues, { renamed: { permanentlyDelete: "permanent" } }),
];
