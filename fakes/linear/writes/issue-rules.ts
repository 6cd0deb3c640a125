// What the vendor demands of an issue, and what follows from a change to it.
import { first, type Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { initialState, isApp, stateOfType } from "../data/lookups.ts";
import { type Issue, stampOf, type Team, type WorkflowState } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { badArgument, inputError } from "../errors.ts";
import { isOfItsTeam } from "./issue-effects.ts";

export function nextNumber(tables: Tables, teamId: string): number {
  const highestFirst = { prefix: [teamId], reverse: true };
  const inUse = first(t.issues.scan(tables, "number", highestFirst));
  const retired = first(tables.scan(t.formerIdentifiers, "number", highestFirst));
  return Math.max(inUse?.number ?? 0, retired?.number ?? 0) + 1;
}

export function retireIdentifier(tx: Tx, { id, identifier, teamId, number }: Issue): void {
  tx.put(t.formerIdentifiers, { id, identifier, teamId, number });
}

/** The schema says only that a team's own values are mapped. Here it is by name, and a state then by type. */
export function movedTo(tx: Tx, issue: Issue, team: Team): Issue {
  retireIdentifier(tx, issue);
  const number = nextNumber(tx, team.id);
  const moved = { ...issue, teamId: team.id };
  const was = t.states.need(tx, issue.stateId);
  const state =
    t.states.find(tx, was.name, (one) => isOfItsTeam(one, moved)) ??
    stateOfType(tx, team.id, was.type) ??
    initialState(tx, team.id);
  const labelIds = t.labels
    .getEach(tx, issue.labelIds)
    .flatMap(({ name }) => t.labels.find(tx, name, (one) => isOfItsTeam(one, moved))?.id ?? []);
  return {
    ...moved,
    number,
    identifier: `${team.key}-${number}`,
    previousIdentifiers: [...(issue.previousIdentifiers ?? []), issue.identifier],
    addedToTeamAt: stampOf(tx),
    stateId: state.id,
    labelIds,
    cycleId: null,
    projectId: t.projects.get(tx, issue.projectId)?.teamIds.includes(team.id) ? issue.projectId : null,
  };
}

function stateStamps(tx: Tx, issue: Issue, was: WorkflowState | undefined): Partial<Issue> {
  const { type } = t.states.need(tx, issue.stateId);
  const isMarked = (): boolean =>
    t.relations.where(tx, "issueId", issue.id).some((relation) => relation.type === "duplicate");
  if (type === "duplicate" && was?.type !== type && tx.by === "agent" && !isMarked())
    throw inputError("missing duplicate relation", "Mark the issue as a duplicate of another issue first.");
  const now = stampOf(tx);
  const notBegun = ["triage", "backlog", "unstarted"].includes(type);
  return {
    startedAt: notBegun ? null : (issue.startedAt ?? (type === "started" ? now : null)),
    completedAt: type === "completed" ? (issue.completedAt ?? now) : null,
    canceledAt: type === "canceled" || type === "duplicate" ? (issue.canceledAt ?? now) : null,
    ...(was?.type === "triage" ? { triagedAt: now } : {}),
    ...(type === "triage" ? { startedTriageAt: now, triagedAt: null } : {}),
  };
}

function checkLabels(tables: Tables, { labelIds }: Issue): void {
  const taken = new Set<string>();
  for (const { name, isGroup, parentId } of t.labels.getEach(tables, labelIds)) {
    if (isGroup) throw inputError("label is a group", `"${name}" is a group. Apply one of its labels.`);
    const group = t.labels.get(tables, parentId);
    if (!group || group.groupType === "multiSelect") continue;
    if (taken.has(group.id))
      throw inputError(
        "labels are exclusive",
        `An issue can have only one label of the group "${group.name}".`,
      );
    taken.add(group.id);
  }
}

function checkAncestors(tables: Tables, issue: Issue): void {
  for (let id = issue.parentId; id; id = t.issues.get(tables, id)?.parentId ?? null) {
    if (id === issue.id) throw inputError("circular parent", "An issue cannot be its own ancestor.");
  }
}

/** Checks what differs from `before`, and sets the times that go with it. */
export function settled(tx: Tx, issue: Issue, before?: Issue): Issue {
  const differs = (field: string): boolean => (issue[field] ?? null) !== (before?.[field] ?? null);
  if (issue.title.trim() === "")
    throw badArgument("title", "title should not be empty", { constraint: "isNotEmpty" });
  if (differs("labelIds")) checkLabels(tx, issue);
  if (differs("parentId")) checkAncestors(tx, issue);
  const project = t.projects.get(tx, issue.projectId);
  if (project && (differs("projectId") || differs("teamId")) && !project.teamIds.includes(issue.teamId))
    throw inputError("project is not the team's", `The project "${project.name}" lacks the issue's team.`);
  const delegate = t.users.get(tx, issue.delegateId);
  if (delegate && !isApp(delegate))
    throw inputError(
      "delegate is no agent",
      `Work can be delegated only to an app, not to ${delegate.name}.`,
    );

  const milestone = t.milestones.get(tx, issue.projectMilestoneId);
  return {
    ...issue,
    ...(differs("stateId") && stateStamps(tx, issue, t.states.get(tx, before?.stateId))),
    ...(differs("projectId") && { addedToProjectAt: issue.projectId ? stampOf(tx) : null }),
    ...(differs("cycleId") && { addedToCycleAt: issue.cycleId ? stampOf(tx) : null }),
    ...(milestone && milestone.projectId !== issue.projectId && { projectMilestoneId: null }),
  };
}

/** The vendor does this unasked, so no effect reports it. */
export function withSubscribers(issue: Issue, ...userIds: (string | null | undefined)[]): Issue {
  const { subscriberIds = [] } = issue;
  const added = userIds.filter((id): id is string => Boolean(id) && !subscriberIds.includes(id as string));
  return added.length > 0 ? { ...issue, subscriberIds: [...subscriberIds, ...new Set(added)] } : issue;
}
