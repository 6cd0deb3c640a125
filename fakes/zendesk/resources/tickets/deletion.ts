// Deleting is soft: the ticket moves to another table, and keeps its comments for when it is restored.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found } from "../../wire/errors.ts";
import { tableListing } from "../../wire/paging.ts";
import { paged, pageReply } from "../../wire/replies.ts";
import { noContent, ok, route } from "../../wire/route.ts";
import { listOperation } from "../common/lookups.ts";
import { touch } from "../common/rows.ts";
import { type Id, id, ids } from "../common/values.ts";
import { bulkOperation, defineJob, jobReply } from "../jobs/jobs.ts";
import { deletedTickets, type Ticket, tickets } from "./tables.ts";

const oneTicket = z.object({ ticket_id: id });
const deleted = defineEffect({ kind: "zendesk.ticket.delete", data: oneTicket });
const restored = defineEffect({ kind: "zendesk.ticket.restore", data: oneTicket });

function deleteTicket(tx: Tx, ticketId: Id): Ticket {
  const ticket = found(tx.get(tickets, ticketId));
  tx.delete(tickets, ticket.id);
  tx.emit(deleted, { ticket_id: ticket.id });
  return tx.put(deletedTickets, touch(tx, ticket));
}

const remove = defineOperation({
  id: "zendesk.ticket.delete",
  writes: true,
  target: ["ticket_id"],
  effects: [deleted],
  source: "recording",
  input: oneTicket,
  run: (tx, { ticket_id }) => deleteTicket(tx, ticket_id),
});

export const deleteJob = defineJob({
  name: "delete_tickets",
  job_type: "Bulk Delete Ticket",
  error: "TicketDeleteFailed",
  effects: [deleted],
  item: z.object({ id }),
  perform: (tx, item) => ({
    id: deleteTicket(tx, item.id).id,
    action: "delete",
    status: "Deleted",
    success: true,
  }),
});

const removeMany = defineOperation({
  id: "zendesk.ticket.delete_many",
  ...bulkOperation(deleteJob),
  input: z.object({ ticket_ids: ids }),
  run(tx, { ticket_ids }) {
    const items = ticket_ids.map((ticketId) => ({ id: ticketId }));
    return deleteJob.start(tx, items);
  },
});

const restore = defineOperation({
  id: "zendesk.ticket.restore",
  writes: true,
  target: ["ticket_id"],
  effects: [restored],
  source: "recording",
  input: oneTicket,
  run(tx, { ticket_id }) {
    const ticket = found(tx.get(deletedTickets, ticket_id));
    tx.delete(deletedTickets, ticket.id);
    tx.emit(restored, { ticket_id: ticket.id });
    return tx.put(tickets, touch(tx, ticket));
  },
});

const list = listOperation(
  "deleted_ticket",
  { source: "SDK", unverified: ["The fields are from memory, and `actor` is left out"] },
  (tx) => tableListing(tx, deletedTickets, "id"),
);

function formatDeleted({ id: ticketId, subject, description, status, updated_at }: Ticket): Fields {
  return { id: ticketId, subject, description, previous_state: status, deleted_at: updated_at };
}

export const deletionRoutes = [
  route("DELETE /tickets/:ticket_id", remove, { reply: noContent }),
  route("DELETE /tickets/destroy_many", removeMany, {
    input: (request) => ({ ticket_ids: request.query("ids") }),
    reply: jobReply,
  }),
  route("PUT /deleted_tickets/:ticket_id/restore", restore, { reply: () => ok({}) }),
  route("GET /deleted_tickets", list, { input: paged(), reply: pageReply("deleted_tickets", formatDeleted) }),
];
