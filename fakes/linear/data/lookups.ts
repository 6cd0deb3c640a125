// Questions about the workspace that both reads and writes ask.
import { first, type Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { issueUrl, SITE, sluggedUrl } from "./addresses.ts";
import {
  type Comment,
  type Issue,
  newRow,
  type Row,
  type StateType,
  type Team,
  type WorkflowState,
} from "./rows.ts";
import { issues, projects, projectUpdates, states, users } from "./tables.ts";
import { VIEWER_ID } from "./workspace.ts";

/** Who a write is from: the credential's user, or a human in a turn or a seed. */
export function actorId(tx: Tx): string {
  if (tx.by === "agent") return VIEWER_ID;
  const known = first(users.scan(tx, "createdAt"), (user) => user.id !== VIEWER_ID && !user.app);
  return (known ?? users.put(tx, { ...newRow(tx), name: "Sam Colleague", email: "colleague@example.com" }))
    .id;
}

/** The credential's user stands for a person under an API key and for an app under an access token. */
export function isApp(user: Row): boolean {
  return Boolean(user.app) || user.id === VIEWER_ID;
}

export function isMember(team: Team, userId: string): boolean {
  return team.memberIds?.includes(userId) ?? true;
}

export function stateOfType(tables: Tables, teamId: string, type: StateType): WorkflowState | undefined {
  return states.where(tables, "teamId", teamId).find((state) => state.type === type);
}

/** A bare create lands in Backlog, as recorded. */
export function initialState(tables: Tables, teamId: string): WorkflowState {
  const own = states.where(tables, "teamId", teamId);
  return (own.find(({ type }) => type === "backlog") ?? own[0]) as WorkflowState;
}

export function isOpen(issue: Issue | undefined): boolean {
  return issue !== undefined && !issue.completedAt && !issue.canceledAt;
}

/** How an effect names its issue. One that has moved to another team also has the identifier it began with. */
export type IssueReference = { identifier: string; first_identifier?: string };

export function referenceTo({ identifier, previousIdentifiers = [] }: Issue): IssueReference {
  return previousIdentifiers[0] ? { identifier, first_identifier: previousIdentifiers[0] } : { identifier };
}

/** What checks call an issue. A move to another team keeps it one record and one conversation. */
export function issueNameIn({ identifier, first_identifier = identifier }: IssueReference): string {
  return `Linear issue ${first_identifier}`;
}

export function issueName(issue: Issue): string {
  return issueNameIn(referenceTo(issue));
}

export function recordName(noun: string, id: unknown): string {
  return `Linear ${noun.replaceAll("_", " ")} ${id}`;
}

/** The project's page, for a row that belongs to it or to one of its updates. */
export function projectUrlOf(tables: Tables, row: Row): string {
  const project = projects.get(
    tables,
    row.projectId ?? projectUpdates.get(tables, row.projectUpdateId)?.projectId,
  );
  return project ? sluggedUrl("project", project.name, project.slugId) : SITE;
}

export function commentUrl(tables: Tables, comment: Comment): string {
  const issue = issues.get(tables, comment.issueId);
  return `${issue ? issueUrl(issue) : projectUrlOf(tables, comment)}#comment-${comment.id.slice(0, 8)}`;
}
