// These rules say what Linear demands of an issue, and what follows from a change to it.
import { first, type Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { badArgument, inputError } from "../../wire/errors.ts";
import { initialState, isApp, stateOfType } from "../data/lookups.ts";
import { type Issue, type Team, timestamp, type WorkflowState } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { isInTeamOf } from "./issue-effects.ts";

export function nextNumber(tables: Tables, teamId: string): number {
  const highestFirst = { prefix: [teamId], reverse: true };
  const inUse = first(t.issues.scan(tables, "number", highestFirst));
  const retired = first(tables.scan(t.formerIdentifiers, "number", highestFirst));
  return Math.max(inUse?.number ?? 0, retired?.number ?? 0) + 1;
}

export function retireIdentifier(tx: Tx, { id, identifier, teamId, number }: Issue): void {
  tx.put(t.formerIdentifiers, { id, identifier, teamId, number });
}

/** Moves an issue. The schema says only that team values are mapped: here by name, and a state then by type. */
export function moveToTeam(tx: Tx, issue: Issue, team: Team): Issue {
  retireIdentifier(tx, issue);
  const number = nextNumber(tx, team.id);
  const moved = { ...issue, teamId: team.id };
  const previous = t.states.require(tx, issue.stateId);
  const state =
    t.states.find(tx, previous.name, (item) => isInTeamOf(item, moved)) ??
    stateOfType(tx, team.id, previous.type) ??
    initialState(tx, team.id);
  const labelIds = t.labels
    .getEach(tx, issue.labelIds)
    .flatMap(({ name }) => t.labels.find(tx, name, (item) => isInTeamOf(item, moved))?.id ?? []);
  return {
    ...moved,
    number,
    identifier: `${team.key}-${number}`,
    previousIdentifiers: [...(issue.previousIdentifiers ?? []), issue.identifier],
    addedToTeamAt: timestamp(tx),
    stateId: state.id,
    labelIds,
    cycleId: null,
    projectId: t.projects.get(tx, issue.projectId)?.teamIds.includes(team.id) ? issue.projectId : null,
  };
}

function stateTimestamps(tx: Tx, issue: Issue, previous: WorkflowState | undefined): Partial<Issue> {
  const { type } = t.states.require(tx, issue.stateId);
  const isMarked = (): boolean =>
    t.relations.where(tx, "issueId", issue.id).some((relation) => relation.type === "duplicate");
  if (type === "duplicate" && previous?.type !== type && tx.by === "agent" && !isMarked())
    throw inputError("missing duplicate relation", "Mark the issue as a duplicate of another issue first.");
  const now = timestamp(tx);
  const isUnstarted = ["triage", "backlog", "unstarted"].includes(type);
  return {
    startedAt: isUnstarted ? null : (issue.startedAt ?? (type === "started" ? now : null)),
    completedAt: type === "completed" ? (issue.completedAt ?? now) : null,
    canceledAt: type === "canceled" || type === "duplicate" ? (issue.canceledAt ?? now) : null,
    ...(previous?.type === "triage" ? { triagedAt: now } : {}),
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

/** Validates the fields that differ from `before`, and sets the timestamps that go with them. */
export function finalizeIssue(tx: Tx, issue: Issue, before?: Issue): Issue {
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
    ...(differs("stateId") && stateTimestamps(tx, issue, t.states.get(tx, before?.stateId))),
    ...(differs("projectId") && { addedToProjectAt: issue.projectId ? timestamp(tx) : null }),
    ...(differs("cycleId") && { addedToCycleAt: issue.cycleId ? timestamp(tx) : null }),
    ...(milestone && milestone.projectId !== issue.projectId && { projectMilestoneId: null }),
  };
}

/** Linear subscribes these users by itself, so no effect reports it. */
export function withSubscribers(issue: Issue, ...userIds: (string | null | undefined)[]): Issue {
  const { subscriberIds = [] } = issue;
  const added = userIds.filter((id): id is string => Boolean(id) && !subscriberIds.includes(id as string));
  return added.length > 0 ? { ...issue, subscriberIds: [...subscriberIds, ...new Set(added)] } : issue;
}
