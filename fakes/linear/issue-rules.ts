// How a write changes an issue. Mutations, seeds and turns all come through here.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import { first, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { changesBetween, changesSchema } from "../changes.ts";
import { withoutUndefined } from "../seeding.ts";
import { badArgument, conflict, inputError, notFound } from "./errors.ts";
import { actorId, findIssue, findLabel, findState, findUser } from "./lookups.ts";
import { initialState } from "./model.ts";
import { type Issue, issues, labels, newRow, states, type Team, teams, touched, users } from "./tables.ts";

const names = z.array(z.string());

const named = {
  title: z.string(),
  description: z.string().nullable(),
  priority: z.int().min(0).max(4),
  state: z.string(),
  labels: names,
  assignee: z.string().nullable(),
  parent: z.string().nullable(),
  estimate: z.int().min(0).max(64).nullable(),
  due_date: z.iso.date().nullable(),
};
type Named = z.output<z.ZodObject<typeof named>>;

export const issueFields = z.object(named).partial().shape;
export const updateFields = { ...issueFields, add_labels: names.optional(), remove_labels: names.optional() };
export type IssueWrite = z.output<z.ZodObject<typeof updateFields>>;

export function issueName(identifier: unknown): string {
  return `Linear issue ${identifier}`;
}

export const created = defineEffect({
  kind: "linear.issue.create",
  data: z.object({ identifier: z.string(), team: z.string(), ...named }),
  generated: ["identifier"],
  says: ({ title, description }) => [title, description].filter(Boolean).join("\n"),
});

export const updated = defineEffect({
  kind: "linear.issue.update",
  data: z.object({ identifier: z.string(), changes: changesSchema(named), state: z.string() }),
  exempt: ["changes.*.from*"],
  says: ({ changes }) => [changes.title?.to, changes.description?.to].filter(Boolean).join("\n"),
  revises: ({ identifier, changes }) => ({ record: issueName(identifier), changes }),
});

/** An issue with names in place of ids, as effects and state show it. */
export function byName(tables: Tables, issue: Issue): Named {
  return {
    title: issue.title,
    description: issue.description,
    priority: issue.priority,
    state: tables.get(states, issue.stateId)?.name ?? "",
    labels: issue.labelIds.map((id) => tables.get(labels, id)?.name ?? id),
    assignee: tables.get(users, issue.assigneeId ?? "")?.name ?? null,
    parent: tables.get(issues, issue.parentId ?? "")?.identifier ?? null,
    estimate: (issue.estimate as number | undefined) ?? null,
    due_date: (issue.dueDate as string | undefined) ?? null,
  };
}

function inState(tx: Tx, issue: Issue, reference: string): Issue {
  const state = findState(tx, issue.teamId, reference) ?? notFound("WorkflowState");
  if (state.id === issue.stateId) return issue;
  if (state.type === "duplicate" && tx.by === "agent") {
    throw inputError("missing duplicate relation", "Mark the issue as a duplicate of another issue first.");
  }
  const now = new Date(tx.now).toISOString();
  const notBegun = ["triage", "backlog", "unstarted"].includes(state.type);
  return {
    ...issue,
    stateId: state.id,
    startedAt: notBegun ? null : (issue.startedAt ?? (state.type === "started" ? now : null)),
    completedAt: state.type === "completed" ? now : null,
    canceledAt: state.type === "canceled" || state.type === "duplicate" ? now : null,
  };
}

function parentFor(tx: Tx, issue: Issue, reference: string): string {
  const parent = findIssue(tx, reference) ?? notFound("Issue");
  for (let above: Issue | undefined = parent; above; above = tx.get(issues, above.parentId ?? "")) {
    if (above.id === issue.id) throw inputError("circular parent", "An issue cannot be its own ancestor.");
  }
  return parent.id;
}

function merged(tx: Tx, issue: Issue, write: IssueWrite): Issue {
  const { title, description, priority, estimate, due_date, assignee, parent } = write;
  if (title?.trim() === "") throw badArgument("title", "title should not be empty");
  if (write.labels && (write.add_labels || write.remove_labels)) {
    throw badArgument("labelIds", "labelIds cannot be combined with addedLabelIds or removedLabelIds");
  }
  const idsOf = (references: string[] = []): string[] =>
    references.map((reference) => (findLabel(tx, issue.teamId, reference) ?? notFound("IssueLabel")).id);
  const removed = idsOf(write.remove_labels);
  const kept = write.labels ? idsOf(write.labels) : issue.labelIds;
  return {
    ...(write.state === undefined ? issue : inState(tx, issue, write.state)),
    ...withoutUndefined({
      title,
      priority,
      estimate,
      dueDate: due_date,
      // Null leaves a description as it is, and the empty string clears it.
      description: description === "" ? null : (description ?? undefined),
      assigneeId: assignee && (findUser(tx, assignee) ?? notFound("User")).id,
      parentId: parent && parentFor(tx, issue, parent),
    }),
    labelIds: [...new Set([...kept, ...idsOf(write.add_labels)])].filter((id) => !removed.includes(id)),
  } as Issue;
}

export function createIssue(tx: Tx, team: Team, write: IssueWrite, given: Partial<Issue> = {}): Issue {
  // A repeated id is an error and not the first result, which is what makes it a safe way to retry.
  if (given.id !== undefined && tx.get(issues, given.id)) throw conflict("Issue", given.id);
  const highest = first(tx.scan(issues, "number", { prefix: [team.id], reverse: true }));
  const number = given.number ?? (highest?.number ?? 0) + 1;
  const blank = {
    title: "",
    description: null,
    priority: 0,
    stateId: "",
    assigneeId: null,
    parentId: null,
    labelIds: [],
  };
  const placed = {
    identifier: `${team.key}-${number}`,
    number,
    teamId: team.id,
    creatorId: given.creatorId === null ? null : actorId(tx),
  };
  const start = { ...newRow(tx, given.id), ...blank, ...placed, ...withoutUndefined(given) } as Issue;
  const state = write.state ?? initialState(tx, team.id).id;
  const issue = tx.put(issues, merged(tx, start, { ...write, title: write.title ?? "", state }));
  tx.emit(created, { identifier: issue.identifier, team: team.key, ...byName(tx, issue) });
  return issue;
}

export function updateIssue(tx: Tx, issue: Issue, write: IssueWrite): Issue {
  const next = merged(tx, issue, write);
  const after = byName(tx, next);
  const changes = changesBetween(byName(tx, issue), after, Object.keys(named) as (keyof Named)[]);
  if (Object.keys(changes).length === 0 && next.assigneeId === issue.assigneeId) return issue;
  tx.emit(updated, { identifier: issue.identifier, changes, state: after.state });
  return tx.put(issues, { ...next, updatedAt: touched(tx, issue) });
}

/** The same names for a call's input, whether it gave ids or names. */
export function inputByName<Input extends IssueWrite & { issue?: string; team?: string }>(
  tables: Tables,
  input: Input,
): Input {
  const identifier = (reference?: string | null) =>
    reference && (findIssue(tables, reference)?.identifier ?? reference);
  const labelNames = (ids?: string[]) => ids?.map((id) => tables.get(labels, id)?.name ?? id);
  return {
    ...input,
    ...withoutUndefined({
      issue: identifier(input.issue),
      parent: identifier(input.parent),
      team: input.team && (tables.get(teams, input.team)?.key ?? input.team),
      state: input.state && (tables.get(states, input.state)?.name ?? input.state),
      assignee: input.assignee && (findUser(tables, input.assignee)?.name ?? input.assignee),
      labels: labelNames(input.labels),
      add_labels: labelNames(input.add_labels),
      remove_labels: labelNames(input.remove_labels),
    }),
  };
}
