// How a write changes a ticket. Every route and every turn comes through here.
import { decodeHTML } from "entities/decode";
import type { z } from "zod";
import { Refusal } from "../../world/failure.ts";
import { first } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { type Changes, changesBetween } from "../changes.ts";
import { withoutUndefined } from "../seeding.ts";
import { recordInvalid } from "./errors.ts";
import { TICKET_DEFAULTS } from "./shapes.ts";
import {
  type Comment,
  comments,
  commentsOn,
  groups,
  type Id,
  longId,
  stamp,
  type Ticket,
  tickets,
  users,
} from "./tables.ts";
import {
  type commentInput,
  created,
  noted,
  replied,
  storedFields,
  type TicketWrite,
  ticketName,
  updated,
} from "./ticket-fields.ts";
import { addUser, userByEmail } from "./users.ts";

const STORED = Object.keys(storedFields);

export interface Written {
  ticket: Ticket;
  author_id: Id;
  audit_id: number;
  comment?: Comment;
  changes: Changes;
}

type CommentInput = z.output<typeof commentInput>;

function textOf({ body, html_body }: CommentInput): string {
  if (!html_body) return body ?? "";
  const text = html_body.replace(/<br\s*\/?>|<\/p>/gi, "\n").replace(/<[^<>]*>/g, "");
  return decodeHTML(text).replaceAll("\u00a0", " ").trim();
}

/** The markup is kept beside the words, because a link can hold what they do not. */
function contentOf({ body, html_body, public: isPublic }: Comment): {
  body: string;
  html_body?: string;
  public: boolean;
} {
  return { body, ...(html_body ? { html_body } : {}), public: isPublic };
}

export function addComment(
  tx: Tx,
  ticketId: Id,
  input: CommentInput,
  fields: Pick<Comment, "author_id" | "audit_id"> & Partial<Comment>,
): Comment {
  // Without `public`, a comment takes after the ticket's first, so a forgotten flag reaches the customer.
  const isPublic = input.public ?? first(commentsOn(tx, ticketId))?.public ?? true;
  return tx.put(comments, {
    id: longId(tx),
    ticket_id: ticketId,
    position: tx.next("zendesk.comments"),
    body: textOf(input),
    ...(input.html_body ? { html_body: input.html_body } : {}),
    public: isPublic,
    created_at: stamp(tx.now),
    ...fields,
    author_id: input.author_id ?? fields.author_id,
  });
}

function requesterOf(tx: Tx, { requester_id, requester }: TicketWrite): Id | undefined {
  if (requester_id !== undefined || requester === undefined) return requester_id;
  if (typeof requester !== "object" && !String(requester).includes("@")) return requester;
  const { name, email } =
    typeof requester === "object" ? requester : { name: undefined, email: String(requester) };
  if (!name && !email)
    throw recordInvalid("requester", "Requester: Name is too short (minimum one character)");
  return ((email && userByEmail(tx, email)) || addUser(tx, { name: name ?? undefined, email })).id;
}

function assigneeOf(tx: Tx, { assignee_id, assignee_email }: TicketWrite): Id | null | undefined {
  if (assignee_id !== undefined || assignee_email === undefined) return assignee_id;
  return userByEmail(tx, assignee_email)?.id ?? assignee_email;
}

/** The ticket with the write's fields laid over it, and the status rules applied. */
function merged(tx: Tx, ticket: Ticket, write: TicketWrite, actor: Id): Ticket {
  const sent = Object.fromEntries(Object.entries(write).filter(([field]) => STORED.includes(field)));
  const people = { requester_id: requesterOf(tx, write), assignee_id: assigneeOf(tx, write) };
  const next: Ticket = { ...ticket, ...withoutUndefined({ ...sent, ...people }) };
  next.tags = [...new Set([...next.tags, ...(write.add_tags ?? [])])].filter(
    (tag) => !write.remove_tags?.includes(tag),
  );
  const customFields = [...ticket.custom_fields, ...(write.custom_fields ?? [])];
  next.custom_fields = [...new Map(customFields.map((field) => [field.id, field])).values()];

  if (!tx.get(users, next.requester_id)) throw recordInvalid("requester", "Requester: is invalid");
  if (next.assignee_id !== ticket.assignee_id && next.assignee_id !== null) {
    const role = tx.get(users, next.assignee_id)?.role ?? "end-user";
    if (role === "end-user") throw recordInvalid("assignee", "Assignee: is not an agent of this account");
  }
  if (write.group_id && tx.count(groups) > 0 && !tx.get(groups, write.group_id)) {
    throw recordInvalid("group", "Group: is invalid");
  }
  if (ticket.priority !== null && next.priority === null)
    throw recordInvalid("priority", "Priority: cannot be reset");
  if (next.status === "new" && ticket.status !== "new") {
    tx.warn("a Zendesk ticket cannot go back to new, so its status was left as it was");
    next.status = ticket.status;
  }
  if (next.status === "solved" && ticket.status !== "solved" && next.assignee_id === null) {
    tx.warn(
      "a Zendesk ticket was solved with no assignee: the fake assigned the caller, but some accounts answer 422",
    );
    next.assignee_id = actor;
  }
  if (next.status === "new" && next.assignee_id !== null) next.status = "open";
  return next;
}

function checkStamp(ticket: Ticket, { safe_update, updated_stamp = "" }: TicketWrite): void {
  // As documented, `safe_update: false` acts like true: only leaving it out turns it off.
  if (safe_update === undefined || Date.parse(updated_stamp) === Date.parse(ticket.updated_at)) return;
  const message =
    "Safe Update prevented the update due to outdated ticket data. Please fetch the latest ticket data and try again.";
  throw new Refusal({ reason: "refused", status: 409, code: "UpdateConflict", message });
}

export function updateTicket(tx: Tx, ticket: Ticket, write: TicketWrite, actor: Id): Written {
  if (ticket.status === "closed") throw recordInvalid("status", "Status: closed prevents ticket update");
  checkStamp(ticket, write);
  if (write.safe_update !== undefined) tx.noteRead(ticketName(ticket.id));
  const next = merged(tx, ticket, write, actor);
  const audit_id = longId(tx);
  const hasText = write.comment !== undefined && textOf(write.comment).trim() !== "";
  if (write.comment && !hasText)
    tx.warn("a Zendesk update had a comment with no body, so no comment was added");
  const comment =
    write.comment && hasText
      ? addComment(tx, ticket.id, write.comment, { author_id: actor, audit_id })
      : undefined;
  const fromCustomer = comment?.public && tx.get(users, comment.author_id)?.role === "end-user";
  if (fromCustomer && write.status === undefined && next.status !== "new") next.status = "open";

  const changes = changesBetween<Ticket>(
    { ...TICKET_DEFAULTS, ...ticket },
    { ...TICKET_DEFAULTS, ...next },
    STORED,
  );
  const changed = Object.keys(changes).length > 0;
  if (comment || changed) {
    // The stamp rises even within one second, or a safe update could not tell two writes apart.
    next.updated_at = stamp(Math.max(tx.now, Date.parse(ticket.updated_at) + 1000));
    tx.put(tickets, next);
  }
  if (comment) {
    tx.emit(comment.public ? replied : noted, {
      ticket_id: ticket.id,
      ...contentOf(comment),
      comment_id: comment.id,
    });
  }
  if (changed) tx.emit(updated, { ticket_id: ticket.id, changes, status: next.status, tags: next.tags });
  return { ticket: next, author_id: actor, audit_id, comment, changes };
}

export function blankTicket(tx: Tx, id: Id, actor: Id): Ticket {
  const at = stamp(tx.now);
  const people = { requester_id: actor, submitter_id: actor, assignee_id: null };
  const unset = { subject: null, description: "", priority: null, tags: [], custom_fields: [] };
  return { id, ...unset, status: "new", ...people, created_at: at, updated_at: at };
}

export function createTicket(tx: Tx, id: Id, write: TicketWrite, actor: Id): Written {
  const description = write.comment ? textOf(write.comment) : "";
  if (!write.comment || description.trim() === "") {
    throw recordInvalid("description", "Description: cannot be blank", "BlankValue");
  }
  const next = merged(tx, blankTicket(tx, id, actor), write, actor);
  const requester = tx.get(users, next.requester_id);
  const audit_id = longId(tx);
  const comment = addComment(tx, id, write.comment, { author_id: next.requester_id, audit_id });
  const organization_id = next.organization_id ?? requester?.organization_id ?? null;
  const ticket: Ticket = tx.put(tickets, {
    ...next,
    description,
    organization_id,
    is_public: comment.public,
  });
  tx.emit(created, {
    ticket_id: id,
    subject: ticket.subject,
    ...contentOf(comment),
    requester_email: requester?.email ?? null,
    tags: ticket.tags,
    priority: ticket.priority,
    external_id: write.external_id ?? null,
  });
  const initial = ["subject", "requester_id", "priority", "type", "status", "tags", "organization_id"];
  const changes = Object.fromEntries(
    initial.map((field) => [field, { from: undefined, to: ticket[field] ?? null }]),
  );
  return { ticket, author_id: actor, audit_id, comment, changes };
}
