// What each GraphQL type's fields mean. Selections and filters both read from here.
import type { Table, Tables } from "../../world/table.ts";
import { statesOf } from "./lookups.ts";
import {
  type Comment,
  comments,
  type Issue,
  issues,
  type Label,
  labels,
  ORGANIZATION,
  PRIORITY_LABELS,
  type Row,
  SITE,
  states,
  type Team,
  teams,
  type User,
  users,
  VIEWER_ID,
  type WorkflowState,
} from "./tables.ts";

export type TypeName =
  "Issue" | "Comment" | "Team" | "User" | "WorkflowState" | "IssueLabel" | "Organization";

export interface Model<Item = Row> {
  /** Computed fields. Any other field is read from the row. */
  values?: Record<string, (row: Item, tables: Tables) => unknown>;
  one?: Record<string, [TypeName, (row: Item, tables: Tables) => Row | undefined]>;
  many?: Record<string, [TypeName, (row: Item, tables: Tables) => Row[]]>;
}

export const organization: Row = {
  ...ORGANIZATION,
  serial: 0,
  createdAt: "2020-01-01T00:00:00.000Z",
  updatedAt: "2020-01-01T00:00:00.000Z",
};

function all<Item extends Row>(
  tables: Tables,
  table: Table<Item, "createdAt">,
  keep: (row: Item) => boolean = () => true,
): Item[] {
  return [...tables.scan(table, "createdAt")].filter(keep);
}

function slugOf(text: string): string {
  return (
    text
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-")
      .slice(0, 60) ?? ""
  );
}

export function issueUrl(issue: Issue): string {
  return `${SITE}/issue/${issue.identifier}/${slugOf(issue.title)}`;
}

export function commentUrl(comment: Comment, tables: Tables): string {
  return `${issueUrl(tables.get(issues, comment.issueId) as Issue)}#comment-${comment.id.slice(0, 8)}`;
}

export function commentsOn(tables: Tables, issueId: string): Comment[] {
  return [...tables.scan(comments, "issue", { prefix: [issueId] })];
}

const issue: Model<Issue> = {
  values: {
    url: issueUrl,
    branchName: (row) => `agent/${row.identifier.toLowerCase()}-${slugOf(row.title)}`,
    priorityLabel: (row) => PRIORITY_LABELS[row.priority],
  },
  one: {
    team: ["Team", (row, tables) => tables.get(teams, row.teamId)],
    state: ["WorkflowState", (row, tables) => tables.get(states, row.stateId)],
    assignee: ["User", (row, tables) => tables.get(users, row.assigneeId ?? "")],
    creator: ["User", (row, tables) => tables.get(users, row.creatorId ?? "")],
    parent: ["Issue", (row, tables) => tables.get(issues, row.parentId ?? "")],
  },
  many: {
    comments: ["Comment", (row, tables) => commentsOn(tables, row.id)],
    labels: ["IssueLabel", (row, tables) => row.labelIds.flatMap((id) => tables.get(labels, id) ?? [])],
    children: ["Issue", (row, tables) => all(tables, issues, (one) => one.parentId === row.id)],
  },
};

const comment: Model<Comment> = {
  values: { url: commentUrl },
  one: {
    issue: ["Issue", (row, tables) => tables.get(issues, row.issueId)],
    user: ["User", (row, tables) => tables.get(users, row.userId)],
    parent: ["Comment", (row, tables) => tables.get(comments, row.parentId ?? "")],
  },
  many: {
    children: [
      "Comment",
      (row, tables) => commentsOn(tables, row.issueId).filter((one) => one.parentId === row.id),
    ],
  },
};

const team: Model<Team> = {
  values: {
    displayName: (row) => row.name,
    timezone: () => "Etc/UTC",
    issueCount: (row, tables) => all(tables, issues, (one) => one.teamId === row.id).length,
  },
  one: {
    organization: ["Organization", () => organization],
    defaultIssueState: ["WorkflowState", (row, tables) => initialState(tables, row.id)],
  },
  many: {
    states: ["WorkflowState", (row, tables) => statesOf(tables, row.id)],
    labels: ["IssueLabel", (row, tables) => all(tables, labels, (one) => (one.teamId ?? row.id) === row.id)],
    members: ["User", (_row, tables) => all(tables, users)],
    issues: ["Issue", (row, tables) => all(tables, issues, (one) => one.teamId === row.id)],
  },
};

const user: Model<User> = {
  values: {
    displayName: (row) => row.displayName ?? row.email.replace(/@.*/, ""),
    initials: (row) => row.name.replace(/(\S)\S*\s*/g, "$1").toUpperCase(),
    url: (row) => `${SITE}/profiles/${slugOf(row.name)}`,
    active: (row) => row.active ?? true,
    isMe: (row) => row.id === VIEWER_ID,
    isAssignable: (row) => row.active ?? true,
    isMentionable: () => true,
  },
  one: { organization: ["Organization", () => organization] },
  many: {
    teams: ["Team", (_row, tables) => all(tables, teams)],
    assignedIssues: ["Issue", (row, tables) => all(tables, issues, (one) => one.assigneeId === row.id)],
    createdIssues: ["Issue", (row, tables) => all(tables, issues, (one) => one.creatorId === row.id)],
  },
};

const workflowState: Model<WorkflowState> = {
  one: { team: ["Team", (row, tables) => tables.get(teams, row.teamId)] },
  many: { issues: ["Issue", (row, tables) => all(tables, issues, (one) => one.stateId === row.id)] },
};

const label: Model<Label> = {
  one: {
    team: ["Team", (row, tables) => tables.get(teams, row.teamId ?? "")],
    organization: ["Organization", () => organization],
  },
  many: { issues: ["Issue", (row, tables) => all(tables, issues, (one) => one.labelIds.includes(row.id))] },
};

const workspace: Model = {
  values: {
    userCount: (_row, tables) => tables.count(users),
    createdIssueCount: (_row, tables) => tables.count(issues),
  },
  many: {
    teams: ["Team", (_row, tables) => all(tables, teams)],
    users: ["User", (_row, tables) => all(tables, users)],
    labels: ["IssueLabel", (_row, tables) => all(tables, labels, (one) => one.teamId === null)],
  },
};

export const models = {
  Issue: issue,
  Comment: comment,
  Team: team,
  User: user,
  WorkflowState: workflowState,
  IssueLabel: label,
  Organization: workspace,
} as unknown as Record<TypeName, Model>;

/** A bare create lands in Backlog, as recorded. */
export function initialState(tables: Tables, teamId: string): WorkflowState {
  const own = statesOf(tables, teamId);
  return (own.find((state) => state.type === "backlog") ?? own[0]) as WorkflowState;
}

/** A row on its way through a GraphQL selection. */
export class Entity {
  constructor(
    readonly type: TypeName,
    readonly row: Row,
  ) {}
}
