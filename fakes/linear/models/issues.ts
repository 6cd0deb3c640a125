// An issue, and what hangs from it.
import type { Fields } from "../../../world/journal/entry.ts";
import { issueUrl, slugOf } from "../data/addresses.ts";
import { commentUrl, isOpen } from "../data/lookups.ts";
import { asRead } from "../data/markdown.ts";
import { among } from "../data/records.ts";
import { type Issue, PRIORITY_LABELS, type Relation, type Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { defineModel, listedIn, type Scope, type ToMany, type ToOne, toMany, toOne } from "./model.ts";

/** Each emoji with those who used it. The schema leaves the shape open, and this one is from memory. */
export function reactionData(via: string): (row: Row, scope: Scope) => Fields[] {
  return (row, { tables }) => {
    const all = t.reactions.where(tables, via, row.id);
    return [...new Set(all.map(({ emoji }) => emoji))].map((emoji) => ({
      emoji,
      reactions: all
        .filter((one) => one.emoji === emoji)
        .map(({ id, userId, createdAt }) => ({ id, userId, reactedAt: createdAt })),
    }));
  };
}

/** In a filter, a block counts only while both issues are open. After that they are merely related. */
function hasRelation(kind: Relation["type"], ...ends: string[]): (row: Issue, scope: Scope) => boolean {
  return (row, { tables }) =>
    ends
      .flatMap((end) => t.relations.where(tables, end, row.id))
      .some(({ type, issueId, relatedIssueId }) => {
        const lapsed =
          type === "blocks" && !t.issues.getEach(tables, [issueId, relatedIssueId]).every(isOpen);
        return (lapsed ? "related" : type) === kind;
      });
}

const issue = defineModel<Issue>({
  records: t.issues,
  stored:
    "identifier number title priority estimate dueDate trashed startedAt completedAt canceledAt startedTriageAt triagedAt addedToCycleAt addedToProjectAt",
  values: {
    description: (row) => asRead(row, "description"),
    url: issueUrl,
    branchName: (row) => `agent/${row.identifier.toLowerCase()}-${slugOf(row.title)}`,
    priorityLabel: (row) => PRIORITY_LABELS[row.priority],
    labelIds: (row, { tables }) => t.labels.getEach(tables, row.labelIds).map(({ id }) => id),
    previousIdentifiers: (row) => row.previousIdentifiers ?? [],
    addedToTeamAt: (row) => row.addedToTeamAt ?? row.createdAt,
    sortOrder: (row) => row.sortOrder ?? -row.serial,
    prioritySortOrder: (row) => -row.serial,
    reactionData: reactionData("issueId"),
    searchableContent: (row) => `${row.identifier} ${row.title} ${row.description ?? ""}`,
    hasBlockingRelations: hasRelation("blocks", "issueId"),
    hasBlockedByRelations: hasRelation("blocks", "relatedIssueId"),
    hasDuplicateRelations: hasRelation("duplicate", "relatedIssueId"),
    hasRelatedRelations: hasRelation("related", "issueId", "relatedIssueId"),
    customerCount: (row, { tables }) =>
      new Set(t.needs.where(tables, "issueId", row.id).flatMap(({ customerId }) => customerId ?? [])).size,
  },
  one: {
    team: toOne(t.teams, "teamId"),
    state: toOne(t.states, "stateId"),
    assignee: toOne(t.users, "assigneeId"),
    delegate: toOne(t.users, "delegateId"),
    creator: toOne(t.users, "creatorId"),
    parent: toOne(t.issues, "parentId"),
    project: toOne(t.projects, "projectId"),
    projectMilestone: toOne(t.milestones, "projectMilestoneId"),
    cycle: toOne(t.cycles, "cycleId"),
  },
  many: {
    labels: listedIn(t.labels, "labelIds"),
    subscribers: listedIn(t.users, "subscriberIds"),
    history: { ...toMany(t.history, "issueId"), own: true },
    comments: toMany(t.comments, "issueId"),
    children: toMany(t.issues, "parentId"),
    attachments: toMany(t.attachments, "issueId"),
    relations: toMany(t.relations, "issueId"),
    inverseRelations: toMany(t.relations, "relatedIssueId"),
    reactions: toMany(t.reactions, "issueId"),
    documents: toMany(t.documents, "issueId"),
    needs: toMany(t.needs, "issueId"),
    agentSessions: toMany(t.sessions, "issueId"),
  },
});

const comment = defineModel({
  records: t.comments,
  stored: "issueId parentId projectId projectUpdateId quotedText editedAt resolvedAt resolvingCommentId",
  values: {
    isArtificialAgentSessionRoot: (row) => row.isArtificialAgentSessionRoot ?? false,
    body: (row) => asRead(row, "body"),
    url: (row, { tables }) => commentUrl(tables, row),
    reactionData: reactionData("commentId"),
  },
  one: {
    issue: toOne(t.issues, "issueId"),
    project: toOne(t.projects, "projectId"),
    projectUpdate: toOne(t.projectUpdates, "projectUpdateId"),
    user: toOne(t.users, "userId"),
    parent: toOne(t.comments, "parentId"),
    resolvingUser: toOne(t.users, "resolvingUserId"),
    resolvingComment: toOne(t.comments, "resolvingCommentId"),
    agentSession: {
      records: t.sessions,
      read: (row, { tables }) => t.sessions.where(tables, "commentId", row.id)[0],
    },
  },
  many: { children: toMany(t.comments, "parentId"), reactions: toMany(t.reactions, "commentId") },
});

const HISTORY_LINKS = {
  State: t.states,
  Assignee: t.users,
  Delegate: t.users,
  Parent: t.issues,
  Team: t.teams,
  Project: t.projects,
  ProjectMilestone: t.milestones,
  Cycle: t.cycles,
};
const HISTORY_VALUES = ["Title", "Priority", "Estimate", "DueDate"];
const bothEnds = (field: string): string[] => [`from${field}`, `to${field}`];

/** The issue's fields whose old and new values an entry of its history holds. */
export const HISTORY_FIELDS = [...HISTORY_VALUES, ...Object.keys(HISTORY_LINKS).map((link) => `${link}Id`)];

const historyLinks = Object.entries(HISTORY_LINKS).flatMap(([link, records]) =>
  bothEnds(link).map((field): [string, ToOne] => [field, toOne(records, `${field}Id`)]),
);

function actorIf(field: string): ToMany {
  return {
    records: t.users,
    read: (row, { tables }) => among(t.users.getEach(tables, row[field] ? [row.actorId] : [])),
  };
}

const history = defineModel({
  records: t.history,
  stored: `actorId addedLabelIds removedLabelIds updatedDescription archived trashed relationChanges attachmentId ${HISTORY_FIELDS.flatMap(bothEnds).join(" ")}`,
  one: {
    ...Object.fromEntries(historyLinks),
    issue: toOne(t.issues, "issueId"),
    actor: toOne(t.users, "actorId"),
    attachment: toOne(t.attachments, "attachmentId"),
  },
  many: {
    actors: actorIf("actorId"),
    descriptionUpdatedBy: actorIf("updatedDescription"),
    addedLabels: listedIn(t.labels, "addedLabelIds"),
    removedLabels: listedIn(t.labels, "removedLabelIds"),
  },
});

const attachment = defineModel({
  records: t.attachments,
  stored: "title subtitle url",
  values: {
    metadata: (row) => row.metadata ?? {},
    groupBySource: (row) => row.groupBySource ?? false,
    sourceType: () => "api",
    source: () => ({ type: "api" }),
  },
  one: { issue: toOne(t.issues, "issueId"), creator: toOne(t.users, "creatorId") },
});

const relation = defineModel({
  records: t.relations,
  stored: "type",
  one: { issue: toOne(t.issues, "issueId"), relatedIssue: toOne(t.issues, "relatedIssueId") },
});

const reaction = defineModel({
  records: t.reactions,
  stored: "emoji",
  one: {
    user: toOne(t.users, "userId"),
    issue: toOne(t.issues, "issueId"),
    comment: toOne(t.comments, "commentId"),
    projectUpdate: toOne(t.projectUpdates, "projectUpdateId"),
  },
});

export const issueModels = [issue, comment, history, attachment, relation, reaction];
