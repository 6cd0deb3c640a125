// Operations take things by id or by name, as seeds and turns do. The GraphQL door insists on ids first.
import { first, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import {
  type Issue,
  issues,
  type Label,
  labels,
  newRow,
  states,
  type Team,
  teams,
  type User,
  users,
  VIEWER_ID,
  type WorkflowState,
} from "./tables.ts";

function isAnyOf(reference: string, ...names: string[]): boolean {
  return names.some((name) => name.toLowerCase() === reference.toLowerCase());
}

export function findIssue(tables: Tables, reference: string): Issue | undefined {
  return (
    tables.get(issues, reference) ??
    first(tables.scan(issues, "identifier", { prefix: [reference.toUpperCase()] }))
  );
}

export function findTeam(tables: Tables, reference: string): Team | undefined {
  return first(tables.scan(teams, "createdAt"), (team) => isAnyOf(reference, team.id, team.key, team.name));
}

export function findUser(tables: Tables, reference: string): User | undefined {
  return (
    tables.get(users, reference === "me" ? VIEWER_ID : reference) ??
    first(tables.scan(users, "createdAt"), (user) => isAnyOf(reference, user.name, user.email))
  );
}

export function statesOf(tables: Tables, teamId: string): WorkflowState[] {
  return [...tables.scan(states, "team", { prefix: [teamId] })];
}

export function findState(tables: Tables, teamId: string, reference: string): WorkflowState | undefined {
  return statesOf(tables, teamId).find((state) => isAnyOf(reference, state.id, state.name));
}

export function findLabel(tables: Tables, teamId: string, reference: string): Label | undefined {
  return first(
    tables.scan(labels, "createdAt"),
    (label) => (label.teamId ?? teamId) === teamId && isAnyOf(reference, label.id, label.name),
  );
}

/** Who a write is from: the API key's user, or a human in a turn or a seed. */
export function actorId(tx: Tx): string {
  if (tx.by === "agent") return VIEWER_ID;
  const known = first(tx.scan(users, "createdAt"), (user) => user.id !== VIEWER_ID);
  return (known ?? tx.put(users, { ...newRow(tx), name: "Sam Colleague", email: "colleague@example.com" }))
    .id;
}
