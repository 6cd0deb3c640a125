// Projects, with their milestones and status updates.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { first, type Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { actorId } from "../data/lookups.ts";
import { type Project, stampOf } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { GREY, PROJECT_STATUSES } from "../data/workspace.ts";
import { badArgument, inputError } from "../errors.ts";
import { mutation } from "../graphql/mutation.ts";
import { getField, getting, listField, listing, readFields } from "../graphql/query.ts";
import {
  asSet,
  color,
  dateOrNull,
  firmLink,
  link,
  links,
  priority,
  text,
  textOrNull,
  value,
} from "../writes/columns.ts";
import { creating, deleting, shelving, updating } from "../writes/operations.ts";
import { Writer } from "../writes/writer.ts";

function checkTeams(tables: Tables, { id, teamIds }: Project, before: Project | undefined): void {
  if (teamIds.length === 0) throw badArgument("teamIds", "teamIds must contain at least 1 elements");
  const gone = before?.teamIds.filter((teamId) => !teamIds.includes(teamId)) ?? [];
  if (gone.length === 0) return;
  const own = t.issues.within(tables, "projectId", id)("createdAt", {});
  if (first(own, ({ teamId, archivedAt }) => gone.includes(teamId) && !archivedAt))
    throw inputError(
      "team has project issues",
      "Move a team's issues out of the project before removing the team.",
    );
}

function statusStamps(tx: Tx, project: Project): Fields {
  const { type } = t.projectStatuses.need(tx, project.statusId);
  const now = stampOf(tx);
  const notBegun = type === "backlog" || type === "planned";
  return {
    startedAt: notBegun ? null : (project.startedAt ?? (type === "started" ? now : null)),
    completedAt: type === "completed" ? now : null,
    canceledAt: type === "canceled" ? now : null,
  };
}

export const projectWriter = new Writer({
  records: t.projects,
  columns: {
    name: value(text.min(1)),
    teams: links(t.teams),
    // The limit is from memory of the vendor's refusal.
    description: value(text.max(255)),
    content: value(textOrNull),
    status: firmLink(t.projectStatuses),
    lead: link(t.users),
    members: links(t.users),
    priority: value(priority),
    start_date: value(dateOrNull),
    target_date: value(dateOrNull),
    color: value(color),
    icon: value(textOrNull),
  },
  identity: ["name"],
  prose: ["name", "description", "content"],
  blank: (tx) => ({
    slugId: tx.chance.hex(12),
    description: "",
    statusId: PROJECT_STATUSES[0]?.id,
    teamIds: [],
    memberIds: [],
    priority: 0,
    color: GREY,
    creatorId: actorId(tx),
  }),
  settle(tx, project, before) {
    checkTeams(tx, project, before);
    const memberIds = asSet(
      [...project.memberIds, ...(project.leadId ? [project.leadId] : [])],
      project.memberIds,
    );
    if (t.users.getEach(tx, memberIds).some(({ app }) => app))
      throw inputError("member is an app", "An app cannot lead a project or be a member of one.");
    return {
      ...project,
      memberIds,
      // Neither null nor the empty string clears it.
      content: project.content || (before?.content ?? null),
      ...(project.statusId !== before?.statusId && statusStamps(tx, project)),
    };
  },
});

export const milestoneWriter = new Writer({
  records: t.milestones,
  columns: {
    project: firmLink(t.projects),
    name: value(text.min(1)),
    description: value(textOrNull),
    target_date: value(dateOrNull),
  },
  identity: ["project", "name"],
  prose: ["name", "description"],
  settle(tx, milestone) {
    const { id, name, projectId, serial, sortOrder = serial } = milestone;
    if (t.milestones.find(tx, name, (other) => other.projectId === projectId && other.id !== id))
      throw inputError("duplicate milestone name", `The project already has a milestone named "${name}".`);
    return { ...milestone, sortOrder };
  },
});

const updateWriter = new Writer({
  records: t.projectUpdates,
  columns: {
    project: firmLink(t.projects),
    body: value(text.min(1)),
    health: value(z.enum(["onTrack", "atRisk", "offTrack"])),
    is_diff_hidden: value(z.boolean()),
  },
  identity: ["project"],
  prose: ["body"],
  blank: (tx) => ({ health: "onTrack", isDiffHidden: false, creatorId: actorId(tx) }),
});

const list = listing(t.projects, { searches: true });
const unverified = [
  "A description of more than 255 characters is refused.",
  "Identifiers such as P-ENG-1 find no project.",
];

export const projectFields = [
  getField("project", getting(t.projects), t.projects),
  listField("projects", list, t.projects),
  listField("searchProjects", list, t.projects),
  ...readFields(t.projectStatuses, "projectStatus", "projectStatuses"),
  ...readFields(t.milestones, "projectMilestone", "projectMilestones"),
  ...readFields(t.projectUpdates, "projectUpdate", "projectUpdates"),
  mutation("projectCreate", creating(projectWriter, ["name", "teams"], { unverified }), t.projects),
  mutation("projectUpdate", updating(projectWriter, [], { unverified }), t.projects),
  mutation("projectArchive", shelving(projectWriter, "archive"), t.projects),
  mutation("projectUnarchive", shelving(projectWriter, "listed"), t.projects),
  mutation("projectDelete", shelving(projectWriter, "trash"), t.projects),
  mutation("projectMilestoneCreate", creating(milestoneWriter, ["project", "name"]), t.milestones),
  mutation("projectMilestoneUpdate", updating(milestoneWriter, ["project"]), t.milestones),
  mutation("projectMilestoneDelete", deleting(milestoneWriter), t.milestones),
  mutation("projectUpdateCreate", creating(updateWriter, ["project", "body"]), t.projectUpdates),
];
