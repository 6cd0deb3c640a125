// Reading tickets, one at a time and in lists.
import { z } from "zod";
import { unsupported } from "../../../world/failure.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { countOf, indexed, type Listing, pageOf, pagingFields, whole } from "../paging.ts";
import { organizations, users } from "../people/tables.ts";
import { distinct, id, ids } from "../values.ts";
import { checkBulkSize, found } from "../wire/errors.ts";
import { countReply, onlyPage, paged, pageReply } from "../wire/pages.ts";
import { ok, route } from "../wire/route.ts";
import { pageSideLoads, showIncluding, sideLoads } from "../wire/side-loads.ts";
import { collaboratorsOf, ORDER_NAMES, type Order, type Ticket, ticketName, tickets } from "./tables.ts";

const filterFields = {
  external_id: z.string().optional(),
  requester_id: id.optional(),
  assignee_id: id.optional(),
  organization_id: id.optional(),
  problem_id: id.optional(),
  collaborator_id: id.optional(),
};
type Filter = z.output<z.ZodObject<typeof filterFields>>;
const SCOPES = ["external_id", "requester_id", "problem_id", "organization_id", "assignee_id"] as const;

function orderNamed(name = "id"): Order {
  const order = ORDER_NAMES.find((one) => one === name);
  if (!order) throw unsupported(`sorting Zendesk tickets by "${name}"`);
  return order;
}

/** The narrowest index answers the first filter, and the others sift its rows. */
export function ticketListing(tables: Tables, filter: Filter, sortBy?: string): Listing<Ticket> {
  const { requester_id, assignee_id, collaborator_id, organization_id, problem_id } = filter;
  for (const userId of [requester_id, assignee_id, collaborator_id])
    if (userId) found(tables.get(users, userId));
  if (organization_id) found(tables.get(organizations, organization_id));
  if (problem_id) found(tables.get(tickets, problem_id));

  const order = orderNamed(sortBy);
  const scopes = SCOPES.filter((one) => filter[one] !== undefined);
  const [scope] = scopes;
  if (!scope && !collaborator_id) return whole(tables, tickets, order);
  return {
    ...(scope
      ? indexed(tables, tickets, `${scope} ${order}`, [String(filter[scope])])
      : indexed(tables, tickets, `has_collaborators ${order}`)),
    sortedBy: [order],
    keep: (ticket) =>
      scopes.every((one) => String(ticket[one]) === String(filter[one])) &&
      (!collaborator_id || collaboratorsOf(ticket).includes(collaborator_id)),
  };
}

export function noteTickets<Read extends { rows: Ticket[] }>(tx: Tx, page: Read): Read {
  for (const ticket of page.rows) tx.noteRead(ticketName(ticket.id));
  return page;
}

const SIDE_LOADS = "Which side-loads tickets take is from memory";

const list = defineOperation({
  id: "zendesk.ticket.list",
  tool: "zendesk_list_tickets",
  writes: false,
  source: "recording",
  unverified: [SIDE_LOADS, "Old closed tickets are never archived out of the list"],
  input: z.object({ ...filterFields, ...pagingFields }),
  run: (tx, input) => noteTickets(tx, pageOf(tx, ticketListing(tx, input, input.sort_by), input)),
});

const count = defineOperation({
  id: "zendesk.ticket.count",
  writes: false,
  source: "specification",
  unverified: ["The count is always exact and fresh"],
  input: z.object(filterFields),
  run: (tx, filter) => countOf(ticketListing(tx, filter)),
});

export const getTicket = defineOperation({
  id: "zendesk.ticket.get",
  tool: "zendesk_get_ticket",
  writes: false,
  target: ["ticket_id"],
  source: "recording",
  unverified: [SIDE_LOADS],
  input: z.object({ ticket_id: id }),
  run(tx, { ticket_id }) {
    tx.noteRead(ticketName(ticket_id));
    return found(tx.get(tickets, ticket_id));
  },
});

const getMany = defineOperation({
  id: "zendesk.ticket.get_many",
  writes: false,
  source: "specification",
  unverified: ["An id that is not found is left out"],
  input: z.object({ ticket_ids: ids }),
  run(tx, { ticket_ids }) {
    checkBulkSize(ticket_ids);
    return noteTickets(tx, onlyPage(distinct(ticket_ids).flatMap((one) => tx.get(tickets, one) ?? [])));
  },
});

export const ticketsReply = pageReply("tickets", showIncluding, pageSideLoads("tickets"));

export const ticketReadRoutes = [
  route(
    [
      "GET /tickets",
      "GET /users/:requester_id/tickets/requested",
      "GET /users/:assignee_id/tickets/assigned",
      "GET /users/:collaborator_id/tickets/ccd",
      "GET /organizations/:organization_id/tickets",
      "GET /tickets/:problem_id/incidents",
    ],
    list,
    { input: paged("external_id"), reply: ticketsReply },
  ),
  route("GET /tickets/:ticket_id", getTicket, {
    reply: (ticket, exchange) =>
      ok({ ticket: showIncluding(ticket, exchange), ...sideLoads(exchange, { tickets: [ticket] }) }),
  }),
  route("GET /tickets/show_many", getMany, {
    input: (exchange) => ({ ticket_ids: exchange.query("ids") }),
    reply: ticketsReply,
  }),
  route(["GET /tickets/count", "GET /organizations/:organization_id/tickets/count"], count, {
    reply: countReply,
  }),
];
