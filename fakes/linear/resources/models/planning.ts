// These models cover projects with their milestones and updates, and cycles and documents.
import { first } from "../../../../world/state/table.ts";
import { projectUrlOf } from "../data/lookups.ts";
import {
  type Cycle,
  type Milestone,
  PRIORITY_LABELS,
  type Project,
  type ProjectUpdate,
} from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { progressOf, tallyOf } from "../data/tallies.ts";
import { slugUrl } from "../data/urls.ts";
import { reactionData } from "./issues.ts";
import { defineModel, listedIn, type Scope, toMany, toOne } from "./model.ts";

function lastUpdate(row: Project, { tables }: Scope): ProjectUpdate | undefined {
  const newestFirst = t.projectUpdates.within(tables, "projectId", row.id)("createdAt", { reverse: true });
  return first(newestFirst, ({ archivedAt }) => !archivedAt);
}

const project = defineModel({
  records: t.projects,
  stored:
    "name description content color icon slugId priority startDate targetDate startedAt completedAt canceledAt trashed",
  values: {
    url: (row) => slugUrl("project", row.name, row.slugId),
    priorityLabel: (row) => PRIORITY_LABELS[Number(row.priority)],
    sortOrder: (row) => row.serial,
    state: (row, { tables }) => t.projectStatuses.get(tables, row.statusId)?.type,
    progress: (row, { tables }) => progressOf(tallyOf(tables, "projectId", row.id)),
    scope: (row, { tables }) => tallyOf(tables, "projectId", row.id).points,
    health: (row, scope) => lastUpdate(row, scope)?.health,
    healthUpdatedAt: (row, scope) => lastUpdate(row, scope)?.createdAt,
    searchableContent: (row) => [row.name, row.description, row.content].join(" "),
  },
  one: {
    status: t.projectStatuses,
    lead: t.users,
    creator: t.users,
    lastUpdate: { records: t.projectUpdates, read: lastUpdate },
  },
  many: {
    teams: listedIn(t.teams, "teamIds"),
    accessibleTeams: listedIn(t.teams, "teamIds"),
    members: listedIn(t.users, "memberIds"),
    issues: toMany(t.issues, "projectId"),
    projectMilestones: toMany(t.milestones, "projectId"),
    projectUpdates: toMany(t.projectUpdates, "projectId"),
    documents: toMany(t.documents, "projectId"),
    comments: toMany(t.comments, "projectId"),
    needs: toMany(t.needs, "projectId"),
  },
});

const status = defineModel({
  records: t.projectStatuses,
  stored: "name type position color description indefinite",
});

function milestoneProgress(row: Milestone, { tables }: Scope): number {
  return progressOf(tallyOf(tables, "projectMilestoneId", row.id));
}

function milestoneStatus(row: Milestone, scope: Scope): string {
  if (milestoneProgress(row, scope) === 1) return "done";
  if (row.targetDate && row.targetDate < new Date(scope.now).toISOString().slice(0, 10)) return "overdue";
  const isWaiting = t.milestones
    .where(scope.tables, "projectId", row.projectId)
    .some((other) => other.sortOrder < row.sortOrder && milestoneProgress(other, scope) < 1);
  return isWaiting ? "unstarted" : "next";
}

const milestone = defineModel({
  records: t.milestones,
  stored: "name description targetDate sortOrder",
  values: {
    progress: (row, scope) => Math.round(10_000 * milestoneProgress(row, scope)) / 100,
    status: milestoneStatus,
  },
  one: { project: t.projects },
  many: { issues: toMany(t.issues, "projectMilestoneId") },
});

const update = defineModel({
  records: t.projectUpdates,
  stored: "body health editedAt",
  values: {
    slugId: (row) => row.id.slice(0, 8),
    url: (row, { tables }) => `${projectUrlOf(tables, row)}/updates#project-update-${row.id.slice(0, 8)}`,
    isDiffHidden: (row) => row.isDiffHidden ?? false,
    commentCount: (row, { tables }) => t.comments.where(tables, "projectUpdateId", row.id).length,
    reactionData: reactionData("projectUpdateId"),
  },
  one: { project: t.projects, user: toOne(t.users, "creatorId") },
  many: {
    comments: toMany(t.comments, "projectUpdateId"),
    reactions: toMany(t.reactions, "projectUpdateId"),
  },
});

const isFuture = (row: Cycle, { now }: Scope): boolean => Date.parse(row.startsAt) > now;
const isPast = (row: Cycle, { now }: Scope): boolean => Date.parse(row.endsAt) <= now;

export function isActive(row: Cycle, scope: Scope): boolean {
  return !isFuture(row, scope) && !isPast(row, scope);
}

function teamCycles(row: Cycle, { tables }: Scope): Cycle[] {
  return t.cycles.where(tables, "teamId", row.teamId).sort((a, b) => a.startsAt.localeCompare(b.startsAt));
}

const cycle = defineModel({
  records: t.cycles,
  stored: "number name description startsAt endsAt",
  values: {
    isActive,
    isFuture,
    isPast,
    isNext: (row, scope) => teamCycles(row, scope).find((item) => isFuture(item, scope))?.id === row.id,
    isPrevious: (row, scope) => teamCycles(row, scope).findLast((item) => isPast(item, scope))?.id === row.id,
    completedAt: (row, scope) => (isPast(row, scope) ? row.endsAt : null),
    progress: (row, { tables }) => progressOf(tallyOf(tables, "cycleId", row.id)),
  },
  one: { team: t.teams },
  many: { issues: toMany(t.issues, "cycleId"), documents: toMany(t.documents, "cycleId") },
});

const document = defineModel({
  records: t.documents,
  stored: "title content color icon slugId trashed",
  values: {
    url: (row) => slugUrl("document", row.title, row.slugId),
    sortOrder: (row) => row.serial,
    searchableContent: (row) => [row.title, row.content].join(" "),
  },
  one: {
    project: t.projects,
    issue: t.issues,
    team: t.teams,
    creator: t.users,
    cycle: t.cycles,
    owner: t.users,
    updatedBy: t.users,
  },
});

export const planningModels = [project, status, milestone, update, cycle, document];
