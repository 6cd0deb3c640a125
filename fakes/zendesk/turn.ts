import { z } from "zod";
import type { Fields, Prompt } from "../../world/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { customer } from "./seed.ts";
import { showComment, showTicket } from "./shapes.ts";
import { id, nextTicketId, tickets } from "./tables.ts";
import { tags, ticketName } from "./ticket-fields.ts";
import { createTicket, updateTicket } from "./ticket-rules.ts";

export const SUBDOMAIN = "example";

export const turnFields = {
  ticket: id.optional(),
  from: z.string().optional(),
  subject: z.string().optional(),
  tags: tags.optional(),
};

/** A customer writes in: on their ticket, which reopens it, or in a new one. */
export function play(tx: Tx, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().optional() }).parse(fields);
  const text = turn.text || turn.subject || "(no text)";
  const existing = turn.ticket === undefined ? undefined : tx.get(tickets, turn.ticket);
  const author = existing && turn.from === undefined ? existing.requester_id : customer(tx, turn.from);
  const comment = { body: text, public: true };
  const written = existing
    ? updateTicket(tx, existing, { comment, add_tags: turn.tags }, author)
    : createTicket(
        tx,
        turn.ticket ?? nextTicketId(tx),
        { comment, subject: turn.subject ?? text.slice(0, 80), tags: turn.tags },
        author,
      );
  const { ticket } = written;
  return {
    text,
    conversation: ticketName(ticket.id),
    event: {
      type: existing ? "zendesk.ticket.comment_added" : "zendesk.ticket.created",
      id: deliveryId,
      ticket_id: ticket.id,
      ticket: showTicket(ticket, `https://${SUBDOMAIN}.zendesk.com`),
      comment: written.comment && showComment(written.comment),
    },
  };
}
