import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { getOperation } from "../lookups.ts";
import { countOf, type Listing, type Page, type Paging, pageOf, pagingFields } from "../paging.ts";
import { type Row, type Site, shown, urlOf } from "../rows.ts";
import { noteTickets, ticketListing, ticketsReply } from "../tickets/reads.ts";
import type { Order, Ticket } from "../tickets/tables.ts";
import { TITLED_DEFAULTS, type Titled, titledList, titledTable } from "../titled.ts";
import { type Id, id } from "../values.ts";
import { found } from "../wire/errors.ts";
import { oneReply, paged, pageKeys, pageReply, pagingOf } from "../wire/pages.ts";
import { ok, route } from "../wire/route.ts";
import { sideLoads } from "../wire/side-loads.ts";
import { type Conditions, meets } from "./conditions.ts";

interface View extends Titled {
  conditions: Conditions;
  sort_by?: Order;
  sort_order?: "asc" | "desc";
}

export const views = titledTable<View>("views");

const COLUMNS = [
  { id: "subject", title: "Subject" },
  { id: "requester", title: "Requester" },
  { id: "created", title: "Requested" },
  { id: "priority", title: "Priority" },
  { id: "assignee", title: "Assignee" },
];
/** A view sorts by the names of columns. */
const SORT_NAMES: Record<string, string> = { created: "created_at", updated: "updated_at", nice_id: "id" };
const DOUBTS = { source: "specification", unverified: ["Every view is open to every agent"] } as const;

function listingOf(tx: Tx, view: View, sortBy?: string): Listing<Ticket> {
  return { ...ticketListing(tx, {}, sortBy), keep: (ticket) => meets(tx, ticket, view.conditions) };
}

function pageIn(tx: Tx, { view_id, ...paging }: Paging & { view_id: Id }): Page<Ticket> & { view: View } {
  const view = found(tx.get(views, view_id));
  const asked = paging.sort_by ?? view.sort_by ?? "id";
  const sort_by = Object.hasOwn(SORT_NAMES, asked) ? SORT_NAMES[asked] : asked;
  const sort_order = paging.sort_order ?? (paging.sort_by ? undefined : view.sort_order);
  const page = pageOf(tx, listingOf(tx, view, sort_by), { ...paging, sort_by, sort_order });
  return { ...noteTickets(tx, page), view };
}

const listTickets = defineOperation({
  id: "zendesk.view.tickets",
  writes: false,
  target: ["view_id"],
  source: "specification",
  unverified: ["What each condition and operator means", "A view never lags behind writes"],
  input: z.object({ view_id: id, ...pagingFields }),
  run: pageIn,
});

const execute = defineOperation({
  ...listTickets,
  id: "zendesk.view.execute",
  source: "recording",
  unverified: ["Every view has the same five columns"],
});

const count = defineOperation({
  id: "zendesk.view.count",
  writes: false,
  target: ["view_id"],
  source: "recording",
  unverified: ["The count is always fresh"],
  input: z.object({ view_id: id }),
  run: (tx, { view_id }) => ({ view_id, value: countOf(listingOf(tx, found(tx.get(views, view_id)))) }),
});

function showView({ sort_by = "id", sort_order = "asc", ...view }: View, site: Site): Row {
  const execution = {
    group_by: null,
    group_order: "asc",
    sort_by,
    sort_order,
    columns: COLUMNS,
    custom_fields: [],
  };
  return shown(site, "views", { ...TITLED_DEFAULTS, raw_title: view.title, execution }, view);
}

/** As recorded, a row holds the view's columns and only a part of its ticket. */
function showRow(ticket: Ticket, site: Site): Fields {
  const { id: ticket_id, subject, description, status, type = null, priority } = ticket;
  const { requester_id, assignee_id, created_at: created } = ticket;
  const url = urlOf(site, "tickets", ticket_id);
  const summary = { id: ticket_id, subject, description, status, type, priority, url };
  return { ticket: summary, ticket_id, subject, requester_id, assignee_id, priority, created };
}

const list = titledList("view", views, DOUBTS);
const reply = pageReply("views", showView);

export const viewRoutes = [
  route("GET /views", list, { input: paged("active"), reply }),
  route("GET /views/active", list, { input: (exchange) => ({ ...pagingOf(exchange), active: true }), reply }),
  route("GET /views/:view_id", getOperation("view", views, DOUBTS), { reply: oneReply("view", showView) }),
  route("GET /views/:view_id/tickets", listTickets, { input: paged(), reply: ticketsReply }),
  route("GET /views/:view_id/execute", execute, {
    input: paged(),
    reply: (page, exchange) =>
      ok({
        rows: page.rows.map((ticket) => showRow(ticket, exchange)),
        columns: COLUMNS,
        view: showView(page.view, exchange),
        ...sideLoads(exchange, { others: page.rows }),
        ...pageKeys(exchange, page),
      }),
  }),
  route("GET /views/:view_id/count", count, {
    reply({ view_id, value }, exchange) {
      const url = urlOf(exchange, `views/${view_id}`, "count");
      return ok({ view_count: { url, view_id, value, pretty: String(value), fresh: true } });
    },
  }),
];
