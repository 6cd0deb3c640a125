// What `linear.…` state paths lead to.
import type { Fields } from "../../world/journal/entry.ts";
import type { Tables } from "../../world/state/table.ts";
import { keyedBy } from "../shared/seeding.ts";
import { issueUrl } from "./data/addresses.ts";
import { type Records, rowsIn } from "./data/records.ts";
import { type Issue, PRIORITY_LABELS, type Row } from "./data/rows.ts";
import * as t from "./data/tables.ts";
import { customerWriter, needWriter } from "./resources/customers.ts";
import { documentWriter } from "./resources/documents.ts";
import { projectWriter } from "./resources/projects.ts";

export function pick(row: Row | undefined, ...fields: string[]): Fields | null {
  return row ? Object.fromEntries(["id", ...fields].map((field) => [field, row[field]])) : null;
}

/** Without the fields that are only ours. */
export function shown({ serial: _serial, reprinted: _reprinted, ...fields }: Row): Fields {
  return fields;
}

/** An issue as a webhook gives it: flat ids, and small objects for what they refer to. */
export function showIssue(tables: Tables, issue: Issue): Fields {
  return {
    ...shown(issue),
    url: issueUrl(issue),
    priorityLabel: PRIORITY_LABELS[issue.priority],
    state: pick(t.states.get(tables, issue.stateId), "name", "type", "color"),
    team: pick(t.teams.get(tables, issue.teamId), "key", "name"),
    assignee: pick(t.users.get(tables, issue.assigneeId), "name", "email"),
    delegate: pick(t.users.get(tables, issue.delegateId), "name", "email"),
    project: pick(t.projects.get(tables, issue.projectId), "name"),
    projectMilestone: pick(t.milestones.get(tables, issue.projectMilestoneId), "name"),
    cycle: pick(t.cycles.get(tables, issue.cycleId), "name", "number"),
    labels: t.labels.getEach(tables, issue.labelIds).map((label) => pick(label, "name", "color")),
  };
}

const UNSHELVED = { archivedAt: null, trashed: null };

function issueState(tables: Tables, issue: Issue): Fields {
  const own = <Item extends Row>(records: Records<Item>): Item[] =>
    records.where(tables, "issueId", issue.id);
  return {
    ...UNSHELVED,
    ...showIssue(tables, issue),
    labels: t.labels.getEach(tables, issue.labelIds).map(({ name }) => name),
    comments: own(t.comments).map(shown),
    attachments: own(t.attachments).map(shown),
    reactions: own(t.reactions).map(({ emoji }) => emoji),
    relations: own(t.relations).map(({ type, relatedIssueId }) => ({
      type,
      related_issue: t.issues.nameAt(tables, relatedIssueId),
    })),
    agent_sessions: own(t.sessions).map((session) => ({
      ...shown(session),
      activities: t.activities.where(tables, "agentSessionId", session.id).map(({ content }) => content),
    })),
  };
}

/** A name that is used again gets a number, "Launch (2)", so that a duplicate never hides its original. */
function byName<Item extends Row>(
  records: Records<Item>,
  show: (tables: Tables, row: Item) => Fields,
): (tables: Tables) => Fields {
  return (tables) => {
    const uses = new Map<string, number>();
    const entries = rowsIn(records.all(tables)).map((row) => {
      const name = records.nameOf(row);
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      const { id, archivedAt = null, trashed = null } = row;
      return [use === 1 ? name : `${name} (${use})`, { id, archivedAt, trashed, ...show(tables, row) }];
    });
    return Object.fromEntries(entries);
  };
}

export const state = {
  issues: (tables: Tables): Fields =>
    keyedBy(
      rowsIn(t.issues.all(tables)).map((issue) => issueState(tables, issue)),
      (issue) => String(issue.identifier),
    ),
  labels: byName(t.labels, (tables, label) => ({
    ...shown(label),
    team: t.teams.nameAt(tables, label.teamId),
  })),
  projects: byName(t.projects, (tables, project) => ({
    ...projectWriter.columns.named(tables, project),
    milestones: t.milestones.where(tables, "projectId", project.id).map(shown),
    updates: t.projectUpdates.where(tables, "projectId", project.id).map(shown),
    comments: t.comments.where(tables, "projectId", project.id).map(shown),
  })),
  documents: byName(t.documents, (tables, document) => documentWriter.columns.named(tables, document)),
  customers: byName(t.customers, (tables, customer) => ({
    ...customerWriter.columns.named(tables, customer),
    needs: t.needs
      .where(tables, "customerId", customer.id)
      .map((need) => needWriter.columns.named(tables, need)),
  })),
  webhooks: byName(t.webhooks, (_tables, webhook) => shown(webhook)),
};
