import { z } from "zod";
import type { Tx } from "../../../world/transaction.ts";
import { stateOfType } from "../data/lookups.ts";
import type { Relation } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { badArgument } from "../errors.ts";
import { mutation } from "../graphql/mutation.ts";
import { readFields } from "../graphql/query.ts";
import { chosenId, firmLink, value } from "../writes/columns.ts";
import { noteInHistory } from "../writes/history.ts";
import { issueUpdated } from "../writes/issue-effects.ts";
import { updateIssue } from "../writes/issues.ts";
import { defineWrite, defineWriteOn } from "../writes/operations.ts";
import { Writer } from "../writes/writer.ts";

const writer = new Writer({
  records: t.relations,
  columns: {
    issue: firmLink(t.issues),
    related_issue: firmLink(t.issues),
    type: value(z.enum(["blocks", "duplicate", "related", "similar"])),
  },
  identity: ["issue", "related_issue", "type"],
});

export const relationInput = writer.columns.shape;

/** The schema's letters for a relation, as its source and its target see it. */
const HISTORY_CODES = { blocks: "xb", duplicate: "dm", related: "rr", similar: "rr" };

function noteAtBothEnds(tx: Tx, { issueId, relatedIssueId, type }: Relation, change: "a" | "r"): void {
  const ends = [issueId, relatedIssueId];
  for (const [index, id] of ends.entries()) {
    const identifier = t.issues.nameAt(tx, ends[1 - index]);
    noteInHistory(tx, id, { relationChanges: [{ identifier, type: change + HISTORY_CODES[type][index] }] });
  }
}

function unrelate(tx: Tx, relation: Relation): Relation {
  noteAtBothEnds(tx, relation, "r");
  writer.delete(tx, relation);
  const source = t.issues.need(tx, relation.issueId);
  const isMerged = relation.type === "duplicate" && t.states.need(tx, source.stateId).type === "duplicate";
  const reopened =
    isMerged && (stateOfType(tx, source.teamId, "unstarted") ?? stateOfType(tx, source.teamId, "backlog"));
  if (reopened) updateIssue(tx, source, { state: reopened.id });
  return relation;
}

/** Two issues have one relation at most: the same one is reused, and another is replaced. */
export function relate(
  tx: Tx,
  input: z.output<z.ZodObject<typeof relationInput>> & { id?: string },
): Relation {
  const [from, to] = [t.issues.need(tx, input.issue).id, t.issues.need(tx, input.related_issue).id];
  if (from === to)
    throw badArgument("relatedIssueId", "relatedIssueId cannot have the same value as issueId");
  const between = (a: string, b: string): Relation | undefined =>
    t.relations.where(tx, "issueId", a).find(({ relatedIssueId }) => relatedIssueId === b);
  const known = between(from, to) ?? between(to, from);
  const hasDirection = input.type === "blocks" || input.type === "duplicate";
  if (known?.type === input.type && (known.issueId === from || !hasDirection)) return known;
  if (known) unrelate(tx, known);

  const relation = writer.create(tx, input);
  noteAtBothEnds(tx, relation, "a");
  const source = t.issues.need(tx, from);
  const closed =
    input.type === "duplicate" &&
    (stateOfType(tx, source.teamId, "duplicate") ?? stateOfType(tx, source.teamId, "canceled"));
  if (closed) updateIssue(tx, source, { state: closed.id });
  return relation;
}

const create = defineWrite(
  "relation.create",
  {
    unverified: [
      "Any other relation between the two issues counts as conflicting.",
      "Marking a duplicate does not move its customer requests.",
    ],
    target: ["issue"],
    input: { id: chosenId, ...relationInput },
    references: writer.columns.references,
    effects: [writer.created, writer.deleted, issueUpdated],
  },
  relate,
);

const remove = defineWriteOn(
  t.relations,
  "delete",
  {
    unverified: ["An issue that is no longer a duplicate goes to its team's first unstarted state."],
    input: {},
    effects: [writer.deleted, issueUpdated],
  },
  unrelate,
);

export const relationFields = [
  ...readFields(t.relations, "issueRelation", "issueRelations"),
  mutation("issueRelationCreate", create, t.relations),
  mutation("issueRelationDelete", remove, t.relations),
];
