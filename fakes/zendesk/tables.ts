import { z } from "zod";
import { first, type Table, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";

export type Id = number | string;

/** Ids are numbers at the vendor, but a seed may use any text. A path gives either as text. */
export const id = z
  .union([z.number(), z.string().min(1)])
  .transform((value): Id => (/^[1-9]\d{0,14}$/.test(String(value)) ? Number(value) : value));

export const STATUSES = ["new", "open", "pending", "hold", "solved", "closed"] as const;
export const PRIORITIES = ["low", "normal", "high", "urgent"] as const;
export const TYPES = ["question", "incident", "problem", "task"] as const;

interface Row {
  id: Id;
  created_at: string;
  updated_at: string;
  /** A seed may set any of the vendor's other fields. */
  [field: string]: unknown;
}

export interface Ticket extends Row {
  subject: string | null;
  description: string;
  status: (typeof STATUSES)[number];
  priority: (typeof PRIORITIES)[number] | null;
  tags: string[];
  requester_id: Id;
  submitter_id: Id;
  assignee_id: Id | null;
  custom_fields: { id: Id; value?: unknown }[];
}

export interface Comment {
  id: Id;
  ticket_id: Id;
  position: number;
  author_id: Id;
  body: string;
  html_body?: string;
  public: boolean;
  audit_id: number;
  created_at: string;
}

export interface User extends Row {
  name: string;
  email: string | null;
  phone: string | null;
  role: "end-user" | "agent" | "admin";
}

export interface Named extends Row {
  name: string;
}

export const tickets: Table<Ticket, "id" | "created_at" | "updated_at" | "status"> = {
  name: "zendesk.tickets",
  key: (row) => row.id,
  indexes: {
    id: (row) => [row.id],
    created_at: (row) => [row.created_at, row.id],
    updated_at: (row) => [row.updated_at, row.id],
    status: (row) => [STATUSES.indexOf(row.status), row.id],
  },
};

export const comments: Table<Comment, "ticket"> = {
  name: "zendesk.comments",
  key: (row) => row.position,
  indexes: { ticket: (row) => [String(row.ticket_id), row.position] },
};

export const users: Table<User, "id" | "email"> = {
  name: "zendesk.users",
  key: (row) => row.id,
  indexes: { id: (row) => [row.id], email: (row) => (row.email ? [row.email.toLowerCase()] : undefined) },
};

function namedTable(name: string): Table<Named, "id"> {
  return { name, key: (row) => row.id, indexes: { id: (row) => [row.id] } };
}

export const groups = namedTable("zendesk.groups");
export const organizations = namedTable("zendesk.organizations");
export const account: Table<{ agent_user_id: Id }> = { name: "zendesk.account", key: () => "account" };

/** Everything but a ticket has an id of 13 or 14 digits. */
export function longId(tx: Tx): number {
  return 1_000_000_000_000 + tx.next("zendesk.ids");
}

export function nextTicketId(tables: Tables): number {
  // Numbers sort before text, so the last id before the empty string is the highest number.
  const highest = first(tables.scan(tickets, "id", { after: [""], reverse: true }));
  return Number(highest?.id ?? 0) + 1;
}

export function commentsOn(tables: Tables, ticketId: Id): Iterable<Comment> {
  return tables.scan(comments, "ticket", { prefix: [String(ticketId)] });
}

/** Whole seconds, as the vendor writes them. */
export function stamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
}
