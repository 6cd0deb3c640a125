// An issue's columns, and the effects on it.
import { z } from "zod";
import { defineEffect, type EffectKind } from "../../../world/effect.ts";
import { changesSchema } from "../../shared/changes.ts";
import { type IssueReference, issueNameIn } from "../data/lookups.ts";
import type { Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import {
  Columns,
  dateOrNull,
  firmLink,
  link,
  links,
  optionalText,
  priority,
  text,
  textOrNull,
  value,
} from "./columns.ts";

/** A label with no team is the whole workspace's. */
export function isOfItsTeam(candidate: Row, issue: Row): boolean {
  return (candidate.teamId ?? issue.teamId) === issue.teamId;
}

export const issueColumns = new Columns({
  title: value(text),
  description: value(textOrNull),
  priority: value(priority),
  state: firmLink(t.states, { fits: isOfItsTeam }),
  labels: links(t.labels, { fits: isOfItsTeam }),
  assignee: link(t.users),
  parent: link(t.issues),
  estimate: value(z.int().min(0).max(64).nullable()),
  due_date: value(dateOrNull),
  project: link(t.projects),
  milestone: link(t.milestones, {
    field: "projectMilestoneId",
    fits: (milestone, issue) => milestone.projectId === issue.projectId,
  }),
  cycle: link(t.cycles, { fits: isOfItsTeam }),
  delegate: link(t.users),
  subscribers: links(t.users),
});

export const issueReference = { identifier: text, first_identifier: optionalText };

export const issueCreated = defineEffect({
  kind: "linear.issue.create",
  data: z.object({ identifier: text, team: text, ...issueColumns.shape }),
  generated: ["identifier"],
  says: ({ title, description }) => [title, description].filter(Boolean).join("\n"),
});

export const issueUpdated = defineEffect({
  kind: "linear.issue.update",
  data: z.object({
    ...issueReference,
    changes: changesSchema({ ...issueColumns.shape, team: text, identifier: text }),
    state: text,
  }),
  exempt: ["changes.*.from*"],
  says: ({ changes }) => [changes.title?.to, changes.description?.to].filter(Boolean).join("\n"),
  revises: (data) => ({ record: issueNameIn(data), changes: data.changes }),
});

const referenceOnly = z.object(issueReference);

export const issueArchived: EffectKind<IssueReference> = {
  kind: "linear.issue.archive",
  data: referenceOnly,
};
export const issueUnarchived: EffectKind<IssueReference> = {
  kind: "linear.issue.unarchive",
  data: referenceOnly,
};

export const issueDeleted = defineEffect({
  kind: "linear.issue.delete",
  data: z.object({ ...issueReference, permanent: z.boolean() }),
});
