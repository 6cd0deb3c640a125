// The archive and the trash. Each takes an issue's sub-issues with it.
import type { Tx } from "../../../world/transaction.ts";
import { referenceTo } from "../data/lookups.ts";
import type { Records } from "../data/records.ts";
import type { Issue } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { dropIssue, saveIssue } from "../data/tallies.ts";
import { mutation } from "../graphql/mutation.ts";
import { flag } from "../writes/columns.ts";
import { noteInHistory } from "../writes/history.ts";
import { issueArchived, issueDeleted, issueUnarchived } from "../writes/issue-effects.ts";
import { retireIdentifier } from "../writes/issue-rules.ts";
import { defineWriteOn, type Shelf, shelfOf, shelved } from "../writes/operations.ts";

function shelve(tx: Tx, issue: Issue, shelf: Shelf): Issue {
  if (shelf === "trash") tx.emit(issueDeleted, { ...referenceTo(issue), permanent: false });
  else tx.emit(shelf === "archive" ? issueArchived : issueUnarchived, referenceTo(issue));
  noteInHistory(tx, issue.id, { archived: shelf !== "listed", trashed: shelf === "trash" || null });
  const hasLostProject =
    shelf === "listed" && !t.projects.get(tx, issue.projectId)?.teamIds.includes(issue.teamId);
  const placed = hasLostProject ? { ...issue, projectId: null, projectMilestoneId: null } : issue;
  return saveIssue(tx, shelved(tx, placed, shelf));
}

function shelveBelow(tx: Tx, issue: Issue, shelf: Shelf): void {
  for (const child of t.issues.where(tx, "parentId", issue.id))
    if (shelf === "listed" || !child.archivedAt) shelveFamily(tx, child, shelf);
}

function shelveFamily(tx: Tx, issue: Issue, shelf: Shelf): Issue {
  if (shelfOf(issue) === shelf || (shelf === "archive" && issue.trashed)) return issue;
  const moved = shelve(tx, issue, shelf);
  shelveBelow(tx, issue, shelf);
  return moved;
}

/** `trashed` in an update is only a marker, on an issue that is archived already. */
export function markTrashed(tx: Tx, issue: Issue, trashed: boolean): Issue {
  if (trashed === Boolean(issue.trashed)) return issue;
  if (!issue.archivedAt)
    tx.warn("Linear's `trashed` is meant for an archived issue: issueDelete trashes an active one");
  return shelve(tx, issue, trashed ? "trash" : "archive");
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
  shelveBelow(tx, issue, "trash");
  for (const [records, field] of DEPENDANTS)
    for (const row of records.where(tx, field, issue.id)) records.delete(tx, row);
  retireIdentifier(tx, issue);
  dropIssue(tx, issue);
  return issue;
}

const unverified = ["Doing it again succeeds and changes nothing."];

const archive = defineWriteOn(
  t.issues,
  "archive",
  { unverified, input: { trash: flag }, effects: [issueArchived, issueDeleted] },
  (tx, issue, { trash }) => shelveFamily(tx, issue, trash ? "trash" : "archive"),
);

const unarchive = defineWriteOn(
  t.issues,
  "unarchive",
  { unverified, input: {}, effects: [issueUnarchived] },
  (tx, issue) => shelveFamily(tx, issue, "listed"),
);

const remove = defineWriteOn(
  t.issues,
  "delete",
  {
    unverified: [...unverified, "The trash is never emptied, and a permanent delete takes effect at once."],
    input: { permanent: flag },
    effects: [issueDeleted],
  },
  (tx, issue, { permanent }) => (permanent ? erase(tx, issue) : shelveFamily(tx, issue, "trash")),
);

export const issueArchiveFields = [
  mutation("issueArchive", archive, t.issues),
  mutation("issueUnarchive", unarchive, t.issues),
  mutation("issueDelete", remove, t.issues, { renamed: { permanentlyDelete: "permanent" } }),
];
