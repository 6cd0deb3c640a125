// The workspace, its teams and people, and their states and labels.
import { SITE, slugOf } from "../data/addresses.ts";
import { initialState, isApp, isMember, stateOfType } from "../data/lookups.ts";
import { only } from "../data/records.ts";
import type { Team } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { tallyOf } from "../data/tallies.ts";
import { GREY, VIEWER_ID } from "../data/workspace.ts";
import { allOf, defineModel, organization, type ToMany, toMany, toOne } from "./model.ts";
import { isActive } from "./planning.ts";

const members: ToMany<Team> = {
  records: t.users,
  read: (row, { tables }) => only(t.users.all(tables), ({ id }) => isMember(row, id)),
};

const team = defineModel({
  records: t.teams,
  stored: "key name description color",
  values: {
    displayName: (row) => row.name,
    private: (row) => row.private ?? false,
    visibility: (row) => (row.private ? "private" : "public"),
    timezone: () => "Etc/UTC",
    issueEstimationType: () => "fibonacci",
    issueEstimationAllowZero: () => true,
    triageEnabled: (row, { tables }) => stateOfType(tables, row.id, "triage") !== undefined,
    cyclesEnabled: (row, { tables }) => t.cycles.where(tables, "teamId", row.id).length > 0,
    issueCount: (row, { tables }, args) =>
      tallyOf(tables, "teamId", row.id)[args.includeArchived ? "all" : "unarchived"],
  },
  one: {
    organization,
    parent: toOne(t.teams, "parentId"),
    defaultIssueState: { records: t.states, read: (row, { tables }) => initialState(tables, row.id) },
    triageIssueState: { records: t.states, read: (row, { tables }) => stateOfType(tables, row.id, "triage") },
    activeCycle: {
      records: t.cycles,
      read: (row, scope) =>
        t.cycles.where(scope.tables, "teamId", row.id).find((cycle) => isActive(cycle, scope)),
    },
  },
  many: {
    members,
    users: members,
    states: toMany(t.states, "teamId"),
    issues: toMany(t.issues, "teamId"),
    cycles: toMany(t.cycles, "teamId"),
    webhooks: toMany(t.webhooks, "teamId"),
    labels: {
      records: t.labels,
      read: (row, { tables }) => only(t.labels.all(tables), ({ teamId }) => (teamId ?? row.id) === row.id),
    },
    projects: {
      records: t.projects,
      read: (row, { tables }) => only(t.projects.all(tables), ({ teamIds }) => teamIds.includes(row.id)),
    },
  },
});

const user = defineModel({
  records: t.users,
  stored: "name email description title timezone",
  values: {
    displayName: (row) => row.displayName ?? row.email.replace(/@.*/, ""),
    initials: (row) => row.name.replace(/(\S)\S*\s*/g, "$1").toUpperCase(),
    url: (row) => `${SITE}/profiles/${slugOf(row.name)}`,
    avatarBackgroundColor: () => GREY,
    active: (row) => row.active ?? true,
    admin: (row) => row.admin ?? row.id === VIEWER_ID,
    app: (row) => row.app ?? false,
    guest: () => false,
    owner: () => false,
    isMe: (row) => row.id === VIEWER_ID,
    isAssignable: (row) => row.active ?? true,
    isMentionable: () => true,
    canAccessAnyPublicTeam: () => true,
    supportsAgentSessions: isApp,
    createdIssueCount: (row, { tables }) => tallyOf(tables, "creatorId", row.id).all,
  },
  one: { organization },
  many: {
    teams: {
      records: t.teams,
      read: (row, { tables }) => only(t.teams.all(tables), (one) => isMember(one, row.id)),
    },
    assignedIssues: toMany(t.issues, "assigneeId"),
    createdIssues: toMany(t.issues, "creatorId"),
    delegatedIssues: toMany(t.issues, "delegateId"),
  },
});

const state = defineModel({
  records: t.states,
  stored: "name type position color description",
  one: { team: toOne(t.teams, "teamId") },
  many: { issues: toMany(t.issues, "stateId") },
});

const label = defineModel({
  records: t.labels,
  stored: "name color description",
  values: {
    isGroup: (row) => row.isGroup ?? false,
    groupType: (row) => (row.isGroup ? (row.groupType ?? "singleSelect") : null),
  },
  one: {
    organization,
    team: toOne(t.teams, "teamId"),
    parent: toOne(t.labels, "parentId"),
    creator: toOne(t.users, "creatorId"),
  },
  many: {
    children: toMany(t.labels, "parentId"),
    issues: {
      records: t.issues,
      read: (row, { tables }) => only(t.issues.all(tables), ({ labelIds }) => labelIds.includes(row.id)),
    },
  },
});

const workspace = defineModel({
  records: t.organizations,
  stored: "name urlKey",
  values: {
    userCount: (_row, { tables }) => t.users.count(tables),
    createdIssueCount: (_row, { tables }) => t.issues.count(tables),
    customerCount: (_row, { tables }) => t.customers.count(tables),
    customersEnabled: () => true,
  },
  many: {
    teams: allOf(t.teams),
    users: allOf(t.users),
    projectStatuses: allOf(t.projectStatuses),
    labels: {
      records: t.labels,
      read: (_row, { tables }) => only(t.labels.all(tables), ({ teamId }) => !teamId),
    },
  },
});

export const directoryModels = [team, user, state, label, workspace];
