import { z } from "zod";
import { unsupported } from "../../../../world/failure.ts";
import type { Tables } from "../../../../world/state/table.ts";
import { or404, validateBulkSize } from "../../wire/errors.ts";
import { countRows, indexListing, type Listing, tableListing } from "../../wire/paging.ts";
import { countReply, paged, pageReply, singlePage } from "../../wire/replies.ts";
import { ok, route } from "../../wire/route.ts";
import { formatTicketWithCount, pageSideLoads, sideLoads } from "../../wire/side-loads.ts";
import { createOperation, listOperation, noteReads } from "../common/operations.ts";
import { distinct, id, ids, type Parsed } from "../common/values.ts";
import { organizations, users } from "../people/tables.ts";
import { collaboratorsOf, ORDER_NAMES, type Ticket, ticketName, tickets } from "./tables.ts";

const filterFields = {
  external_id: z.string().optional(),
  requester_id: id.optional(),
  assignee_id: id.optional(),
  organization_id: id.optional(),
  problem_id: id.optional(),
  collaborator_id: id.optional(),
};
type Filter = Parsed<typeof filterFields>;
const SCOPES = ["external_id", "requester_id", "problem_id", "organization_id", "assignee_id"] as const;

/** The most selective filter is answered by an index, and the others are applied to its rows. */
export function ticketListing(tables: Tables, filter: Filter, sortBy = "id"): Listing<Ticket> {
  const { requester_id, assignee_id, collaborator_id, organization_id, problem_id } = filter;
  for (const userId of [requester_id, assignee_id, collaborator_id])
    if (userId) or404(tables.get(users, userId));
  if (organization_id) or404(tables.get(organizations, organization_id));
  if (problem_id) or404(tables.get(tickets, problem_id));

  const order = ORDER_NAMES.find((name) => name === sortBy);
  if (!order) throw unsupported(`sorting Zendesk tickets by "${sortBy}"`);
  const scopes = SCOPES.filter((field) => filter[field] !== undefined);
  const [scope] = scopes;
  if (!scope && !collaborator_id) return tableListing(tables, tickets, order);
  return {
    ...(scope
      ? indexListing(tables, tickets, `${scope} ${order}`, [String(filter[scope])])
      : indexListing(tables, tickets, `has_collaborators ${order}`)),
    sortedBy: [order],
    keep: (ticket) =>
      scopes.every((field) => String(ticket[field]) === String(filter[field])) &&
      (!collaborator_id || collaboratorsOf(ticket).includes(collaborator_id)),
  };
}

const SIDE_LOADS_UNVERIFIED = "Which side-loads tickets take is from memory";

const list = listOperation("zendesk.ticket.list", {
  tool: "zendesk_list_tickets",
  source: "recording",
  unverified: [SIDE_LOADS_UNVERIFIED, "Old closed tickets are never archived out of the list"],
  input: filterFields,
  recordName: ticketName,
  rows: (tx, input) => ticketListing(tx, input, input.sort_by),
});

const count = createOperation("zendesk.ticket.count", {
  source: "specification",
  unverified: ["The count is always exact and fresh"],
  input: filterFields,
  run: (tx, filter) => countRows(ticketListing(tx, filter)),
});

export const getTicket = createOperation("zendesk.ticket.get", {
  tool: "zendesk_get_ticket",
  source: "recording",
  unverified: [SIDE_LOADS_UNVERIFIED],
  input: { ticket_id: id },
  run(tx, { ticket_id }) {
    tx.noteRead(ticketName(ticket_id));
    return or404(tx.get(tickets, ticket_id));
  },
});

const getMany = createOperation("zendesk.ticket.get_many", {
  source: "specification",
  unverified: ["An id that is not found is left out"],
  input: { ticket_ids: ids },
  run(tx, { ticket_ids }) {
    validateBulkSize(ticket_ids);
    const rows = distinct(ticket_ids).flatMap((ticketId) => tx.get(tickets, ticketId) ?? []);
    return noteReads(tx, singlePage(rows), ticketName);
  },
});

export const ticketsReply = pageReply("tickets", formatTicketWithCount, pageSideLoads("tickets"));

const LIST_ADDRESSES = [
  "GET /tickets",
  "GET /users/:requester_id/tickets/requested",
  "GET /users/:assignee_id/tickets/assigned",
  "GET /users/:collaborator_id/tickets/ccd",
  "GET /organizations/:organization_id/tickets",
  "GET /tickets/:problem_id/incidents",
];

export const ticketReadRoutes = [
  route(LIST_ADDRESSES, list, { input: paged("external_id"), reply: ticketsReply }),
  route("GET /tickets/:ticket_id", getTicket, {
    reply: (ticket, request) =>
      ok({ ticket: formatTicketWithCount(ticket, request), ...sideLoads(request, { tickets: [ticket] }) }),
  }),
  route("GET /tickets/show_many", getMany, {
    input: (request) => ({ ticket_ids: request.query("ids") }),
    reply: ticketsReply,
  }),
  route(["GET /tickets/count", "GET /organizations/:organization_id/tickets/count"], count, {
    reply: countReply,
  }),
];
