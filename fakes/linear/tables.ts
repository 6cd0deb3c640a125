import type { Place, Table } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";

export const ORGANIZATION = {
  id: "0e8a1c52-7b0d-4c6e-9a51-3f2d6c1b7e90",
  name: "Example",
  urlKey: "example",
};
export const SITE = `https://linear.app/${ORGANIZATION.urlKey}`;
/** The user that the API key belongs to. */
export const VIEWER_ID = "5b1f0c3e-2a47-4d89-8c60-9e7a4d2f1b35";

export const STATE_TYPES = [
  "triage",
  "backlog",
  "unstarted",
  "started",
  "completed",
  "canceled",
  "duplicate",
] as const;
export const PRIORITY_LABELS = ["No priority", "Urgent", "High", "Medium", "Low"];

export interface Row {
  id: string;
  /** Breaks ties between rows made in one millisecond. */
  serial: number;
  createdAt: string;
  updatedAt: string;
  [field: string]: unknown;
}

export interface Team extends Row {
  key: string;
  name: string;
}

export interface User extends Row {
  name: string;
  email: string;
}

export interface WorkflowState extends Row {
  name: string;
  type: (typeof STATE_TYPES)[number];
  teamId: string;
  position: number;
}

export interface Label extends Row {
  name: string;
  teamId: string | null;
}

export interface Issue extends Row {
  identifier: string;
  number: number;
  title: string;
  description: string | null;
  priority: number;
  teamId: string;
  stateId: string;
  assigneeId: string | null;
  creatorId: string | null;
  parentId: string | null;
  labelIds: string[];
}

export interface Comment extends Row {
  body: string;
  issueId: string;
  userId: string;
  parentId: string | null;
}

export type Order = "createdAt" | "updatedAt";

export function placeOf(row: Row, order: Order): Place {
  return [row[order], row.serial];
}

function ordered<Item extends Row, Index extends string = never>(
  name: string,
  indexes = {} as Record<Index, (row: Item) => Place | undefined>,
): Table<Item, Order | Index> {
  return {
    name: `linear.${name}`,
    key: (row) => row.id,
    indexes: {
      createdAt: (row) => placeOf(row, "createdAt"),
      updatedAt: (row) => placeOf(row, "updatedAt"),
      ...indexes,
    },
  } as Table<Item, Order | Index>;
}

export const teams = ordered<Team>("teams");
export const users = ordered<User>("users");
export const states = ordered<WorkflowState, "team">("states", { team: (row) => [row.teamId, row.position] });
export const labels = ordered<Label>("labels");
export const comments = ordered<Comment, "issue">("comments", { issue: (row) => [row.issueId, row.serial] });
export const issues = ordered<Issue, "identifier" | "number">("issues", {
  identifier: (row) => [row.identifier],
  number: (row) => [row.teamId, row.number],
});

export function newRow(tx: Tx, id?: string | null): Row {
  const at = new Date(tx.now).toISOString();
  return { id: id ?? tx.chance.uuid(), serial: tx.next("linear.rows"), createdAt: at, updatedAt: at };
}

/** The stamp rises even within one millisecond. */
export function touched(tx: Tx, row: Row): string {
  return new Date(Math.max(tx.now, Date.parse(row.updatedAt) + 1)).toISOString();
}
