// Creating and updating tickets by the hundred.

import { z } from "zod";
import { asText } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { ACCOUNT_ID } from "../account.ts";
import { bulkOperation, defineJob, itemsOf, jobReply, updatedRow } from "../jobs.ts";
import { actorId } from "../people/directory.ts";
import { type Id, id, ids } from "../values.ts";
import { found } from "../wire/errors.ts";
import { route } from "../wire/route.ts";
import { newTicketIn, updateIn } from "./bodies.ts";
import { created, UPDATE_EFFECTS } from "./effects.ts";
import { createFields, type NewTicket, updateFields } from "./fields.ts";
import { createTicket, updateTicket } from "./rules.ts";
import { nextTicketId, ticketName, tickets } from "./tables.ts";

const updateItem = z.object({ id, ...updateFields });

function createItem(tx: Tx, ticketId: Id, write: NewTicket, index: number): Fields {
  return { index, id: createTicket(tx, ticketId, write, actorId(tx)).ticket.id, account_id: ACCOUNT_ID };
}

/** This job creates one ticket for `?async=true`, under the id that the call has reserved. */
export const asyncCreateJob = defineJob({
  name: "create_ticket",
  job_type: "Create Ticket",
  error: "TicketCreateFailed",
  effects: [created],
  item: z.object({ ...createFields, id }),
  perform: (tx, { id: ticketId, ...write }, index) => createItem(tx, ticketId, write, index),
});

const createJob = defineJob({
  name: "create_tickets",
  job_type: "Bulk Create Ticket",
  error: "TicketCreateFailed",
  effects: [created],
  item: z.object(createFields),
  perform: (tx, write, index) => createItem(tx, nextTicketId(tx), write, index),
});

const updateJob = defineJob({
  name: "update_tickets",
  job_type: "Bulk Update Ticket",
  error: "TicketUpdateFailed",
  effects: UPDATE_EFFECTS,
  item: updateItem,
  perform: (tx, write) =>
    updatedRow(updateTicket(tx, found(tx.get(tickets, write.id)), write, actorId(tx)).ticket.id),
});

export const bulkTicketJobs = [asyncCreateJob, createJob, updateJob];

const createMany = defineOperation({
  id: "zendesk.ticket.create_many",
  ...bulkOperation(createJob),
  input: z.object({ tickets: itemsOf(createFields) }),
  run: (tx, input) => createJob.start(tx, input.tickets),
});

const updateMany = defineOperation({
  id: "zendesk.ticket.update_many",
  ...bulkOperation(updateJob, "With `ids`, a value of the wrong kind refuses the call and starts no job"),
  input: z.object({
    ticket_ids: ids.optional(),
    ...updateFields,
    tickets: itemsOf(updateItem.shape).optional(),
  }),
  run(tx, { tickets: each, ticket_ids = [], ...write }) {
    const items = each ?? ticket_ids.map((one) => ({ ...write, id: one }));
    // The job will write these only if they have not changed, which is as good as having read them.
    for (const item of items) if (item.safe_update !== undefined) tx.noteRead(ticketName(asText(item.id)));
    return updateJob.start(tx, items);
  },
});

export const bulkTicketRoutes = [
  route("POST /tickets/create_many", createMany, {
    input: (exchange) => ({
      tickets: exchange.wrappedList("tickets").map((one) => newTicketIn(exchange, one)),
    }),
    reply: jobReply,
  }),
  route("PUT /tickets/update_many", updateMany, {
    input(exchange) {
      // node-zendesk sends `ids` with either form of body.
      const ticket_ids = exchange.query("ids");
      if (!exchange.body().tickets) return { ...updateIn(exchange, exchange.wrapped("ticket")), ticket_ids };
      const each = exchange.wrappedList("tickets");
      return {
        tickets: each.map(({ id: ticketId, ...sent }) => ({ id: ticketId, ...updateIn(exchange, sent) })),
      };
    },
    reply: jobReply,
  }),
];
