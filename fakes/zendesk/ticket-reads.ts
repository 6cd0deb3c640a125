import { z } from "zod";
import { unsupported } from "../../world/failure.ts";
import type { Place } from "../../world/table.ts";
import { json } from "../http.ts";
import type { Route } from "../router.ts";
import { defineOperation } from "../service.ts";
import { found } from "./errors.ts";
import { pageOf, pageReply, pagingFields, pagingOf } from "./paging.ts";
import { showComment, showTicket } from "./shapes.ts";
import { sideLoads } from "./side-loads.ts";
import { comments, id, type Ticket, tickets } from "./tables.ts";
import { ticketName } from "./ticket-fields.ts";

/** These words are routes of their own at the vendor, not ids. */
export const TICKET_PATH = "/tickets/:id(^(?!count$|recent$|\\w+_many$)[^/]+$)";

const SORTS = ["id", "created_at", "updated_at", "status"] as const;

export const list = defineOperation({
  id: "zendesk.ticket.list",
  tool: "zendesk_list_tickets",
  writes: false,
  input: z.object({ external_id: z.string().optional(), ...pagingFields }),
  run(tx, { external_id, ...paging }) {
    const sort = SORTS.find((field) => field === (paging.sort_by ?? "id"));
    if (!sort) throw unsupported(`sorting Zendesk tickets by "${paging.sort_by}"`);
    const page = pageOf<Ticket>(
      {
        scan: (range) => tx.scan(tickets, sort, range),
        placeOf: (ticket) => tickets.indexes?.[sort](ticket) as Place,
        ...(external_id === undefined
          ? { count: tx.count(tickets) }
          : { keep: (one) => one.external_id === external_id }),
      },
      paging,
    );
    for (const ticket of page.rows) tx.noteRead(ticketName(ticket.id));
    return page;
  },
});

export const get = defineOperation({
  id: "zendesk.ticket.get",
  tool: "zendesk_get_ticket",
  writes: false,
  target: ["ticket_id"],
  input: z.object({ ticket_id: id }),
  run(tx, { ticket_id }) {
    tx.noteRead(ticketName(ticket_id));
    return found(tx.get(tickets, ticket_id));
  },
});

export const listComments = defineOperation({
  id: "zendesk.ticket.comments",
  tool: "zendesk_get_comments",
  writes: false,
  target: ["ticket_id"],
  input: z.object({ ticket_id: id, ...pagingFields }),
  run(tx, { ticket_id, ...paging }) {
    const prefix = [String(found(tx.get(tickets, ticket_id)).id)];
    return pageOf(
      {
        scan: (range) => tx.scan(comments, "ticket", { prefix, ...range }),
        placeOf: (comment) => [...prefix, comment.position],
      },
      paging,
    );
  },
});

export const ticketReadRoutes: Route[] = [
  {
    method: "GET",
    path: "/tickets",
    answer(request, door) {
      const page = door.call(list, {
        ...pagingOf(request),
        external_id: request.query.get("external_id") ?? undefined,
      });
      const shown = page.rows.map((ticket) => showTicket(ticket, request.origin));
      return pageReply(request, page, { tickets: shown, ...sideLoads(request, door.tables, page.rows) });
    },
  },
  {
    method: "GET",
    path: TICKET_PATH,
    answer(request, door, params) {
      const ticket = door.call(get, { ticket_id: params.id });
      return json(200, {
        ticket: showTicket(ticket, request.origin),
        ...sideLoads(request, door.tables, [ticket]),
      });
    },
  },
  {
    method: "GET",
    path: `${TICKET_PATH}/comments`,
    answer(request, door, params) {
      const page = door.call(listComments, { ...pagingOf(request), ticket_id: params.id });
      return pageReply(request, page, {
        comments: page.rows.map(showComment),
        ...sideLoads(request, door.tables, page.rows),
      });
    },
  },
];
