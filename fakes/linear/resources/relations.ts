import { z } from "zod";
import type { Tx } from "../../../world/transaction.ts";
import { badArgument } from "../wire/errors.ts";
import { stateOfType } from "./data/lookups.ts";
import type { Relation } from "./data/rows.ts";
import * as t from "./data/tables.ts";
import { mutation } from "./root-fields/mutation.ts";
import { readFields } from "./root-fields/query.ts";
import { requiredLink, value } from "./writes/columns.ts";
import { addHistory } from "./writes/history.ts";
import { issueUpdated } from "./writes/issue-effects.ts";
import { updateIssue } from "./writes/issues.ts";
import { defineWrite, defineWriteOn, type InputOf } from "./writes/operations.ts";
import { clientId } from "./writes/schemas.ts";
import { Writer } from "./writes/writer.ts";

const writer = new Writer({
  records: t.relations,
  columns: {
    issue: requiredLink(t.issues),
    related_issue: requiredLink(t.issues),
    type: value(z.enum(["blocks", "duplicate", "related", "similar"])),
  },
  identity: ["issue", "related_issue", "type"],
});

export const relationInput = writer.columns.shape;

/** The schema gives each relation two letters in the history: one for its source and one for its target. */
const HISTORY_CODES = { blocks: "xb", duplicate: "dm", related: "rr", similar: "rr" };

function addHistoryToBoth(tx: Tx, { issueId, relatedIssueId, type }: Relation, change: "a" | "r"): void {
  const ends = [issueId, relatedIssueId];
  for (const [index, id] of ends.entries()) {
    const identifier = t.issues.nameById(tx, ends[1 - index]);
    addHistory(tx, id, { relationChanges: [{ identifier, type: change + HISTORY_CODES[type][index] }] });
  }
}

function deleteRelation(tx: Tx, relation: Relation): Relation {
  addHistoryToBoth(tx, relation, "r");
  writer.delete(tx, relation);
  const source = t.issues.require(tx, relation.issueId);
  const isMerged = relation.type === "duplicate" && t.states.require(tx, source.stateId).type === "duplicate";
  const reopened =
    isMerged && (stateOfType(tx, source.teamId, "unstarted") ?? stateOfType(tx, source.teamId, "backlog"));
  if (reopened) updateIssue(tx, source, { state: reopened.id });
  return relation;
}

/** Two issues have one relation at most: the same one is reused, and another is replaced. */
export function createRelation(tx: Tx, input: InputOf<typeof relationInput> & { id?: string }): Relation {
  const [from, to] = [t.issues.require(tx, input.issue).id, t.issues.require(tx, input.related_issue).id];
  if (from === to)
    throw badArgument("relatedIssueId", "relatedIssueId cannot have the same value as issueId");
  const between = (a: string, b: string): Relation | undefined =>
    t.relations.where(tx, "issueId", a).find(({ relatedIssueId }) => relatedIssueId === b);
  const existing = between(from, to) ?? between(to, from);
  const hasDirection = input.type === "blocks" || input.type === "duplicate";
  if (existing?.type === input.type && (existing.issueId === from || !hasDirection)) return existing;
  if (existing) deleteRelation(tx, existing);

  const relation = writer.create(tx, input);
  addHistoryToBoth(tx, relation, "a");
  const source = t.issues.require(tx, from);
  const closed =
    input.type === "duplicate" &&
    (stateOfType(tx, source.teamId, "duplicate") ?? stateOfType(tx, source.teamId, "canceled"));
  if (closed) updateIssue(tx, source, { state: closed.id });
  return relation;
}

const create = defineWrite("relation.create", {
  unverified: [
    "Any other relation between the two issues counts as conflicting.",
    "Marking a duplicate does not move its customer requests.",
  ],
  target: ["issue"],
  input: { id: clientId, ...relationInput },
  references: writer.columns.references,
  effects: [writer.created, writer.deleted, issueUpdated],
  run: createRelation,
});

const remove = defineWriteOn(t.relations, "delete", {
  unverified: ["An issue that is no longer a duplicate goes to its team's first unstarted state."],
  input: {},
  effects: [writer.deleted, issueUpdated],
  run: deleteRelation,
});

export const relationFields = [
  ...readFields(t.relations, "issueRelation", "issueRelations"),
  mutation("issueRelationCreate", create, t.relations),
  mutation("issueRelationDelete", remove, t.relations),
];
