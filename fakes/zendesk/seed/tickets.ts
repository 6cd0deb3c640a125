import type { Path } from "../../../rules/match/spec-error.ts";
import type { Tx } from "../../../world/transaction.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import { addAttachment } from "../resources/attachments/attachments.ts";
import { putComment } from "../resources/comments/comments.ts";
import { type Id, longId } from "../resources/common/values.ts";
import { blankUser } from "../resources/people/directory.ts";
import { type User, users } from "../resources/people/tables.ts";
import { blankTicket } from "../resources/tickets/save.ts";
import { nextTicketId, tickets } from "../resources/tickets/tables.ts";
import { resolveCustomer, resolveReference } from "./references.ts";
import type { Seed, SeededComment, SeededUser } from "./schema.ts";

export function plantUser(tx: Tx, fields: SeededUser): User {
  return tx.put(users, blankUser(tx, withoutUndefined(fields)));
}

function plantComment(tx: Tx, ticketId: Id, seeded: SeededComment, author_id: Id): void {
  const { body, public: isPublic, attachments, ...fields } = seeded;
  const attachment_ids = attachments?.map(
    ({ file_name, content, content_type = "text/plain" }) =>
      addAttachment(tx, file_name, content_type, Buffer.from(content)).id,
  );
  const seededFields = withoutUndefined({ ...fields, attachment_ids });
  putComment(tx, ticketId, { body, public: isPublic }, { ...seededFields, author_id, audit_id: longId(tx) });
}

function plantTicket(tx: Tx, seeded: Seed["tickets"][number], ticketId: Id, path: Path): void {
  const { requester, comments, ...fields } = seeded;
  const knownUser = (userId: Id, ...at: Path): Id =>
    resolveReference(tx, "user", users, userId, [...path, ...at]).id;
  const requester_id =
    fields.requester_id === undefined
      ? resolveCustomer(tx, requester, (user) => plantUser(tx, user))
      : knownUser(fields.requester_id, "requester_id");
  if (fields.assignee_id) knownUser(fields.assignee_id, "assignee_id");

  const written = comments.map(
    (entry): SeededComment => (typeof entry === "string" ? { body: entry, public: true } : entry),
  );
  // A ticket always has a first comment, which is its description.
  const description = fields.description ?? written[0]?.body ?? fields.subject ?? "(no description)";
  if (written[0]?.body !== description) written.unshift({ body: description, public: true });
  for (const [index, comment] of written.entries()) {
    const at = index - (written.length - comments.length);
    const { author_id } = comment;
    const author = author_id === undefined ? requester_id : knownUser(author_id, "comments", at, "author_id");
    const created_at = comment.created_at ?? (index === 0 ? fields.created_at : undefined);
    plantComment(tx, ticketId, { ...comment, created_at }, author);
  }
  const organization_id = tx.get(users, requester_id)?.organization_id ?? null;
  const blank = blankTicket(tx, ticketId, requester_id);
  tx.put(tickets, { ...blank, organization_id, ...withoutUndefined(fields), id: ticketId, description });
}

export function plantTickets(tx: Tx, seeded: Seed["tickets"]): void {
  // Tickets with an id go first, so that a generated id cannot take one of theirs.
  for (const [index, ticket] of seeded.entries())
    if (ticket.id !== undefined) plantTicket(tx, ticket, ticket.id, ["tickets", index]);
  let next = nextTicketId(tx);
  for (const [index, ticket] of seeded.entries())
    if (ticket.id === undefined) plantTicket(tx, ticket, next++, ["tickets", index]);
}
