import { z } from "zod";
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Table, Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import type { Reply } from "../../contract/http.ts";
import { defineOperation } from "../../contract/operation.ts";
import { cursorPage, indexed, type Page, pagingFields, wantsCursor } from "../paging.ts";
import { organizationName, userName } from "../people/directory.ts";
import { showGroup, showOrganization, showUser } from "../people/shapes.ts";
import { groups, isActive, organizations, users } from "../people/tables.ts";
import type { Row, Site } from "../rows.ts";
import { showTicket } from "../tickets/shapes.ts";
import { type Ticket, ticketName, tickets } from "../tickets/tables.ts";
import { refused } from "../wire/errors.ts";
import type { Exchange } from "../wire/exchange.ts";
import { paged, pageKeys, pagingOf } from "../wire/pages.ts";
import { ok, route } from "../wire/route.ts";
import { showIncluding, sideLoads } from "../wire/side-loads.ts";
import { type Hit, matcherFor, RANKS } from "./match.ts";
import { parseQuery, type Term } from "./query.ts";

const MAX_RESULTS = 1000;
const TOO_DEEP = "Invalid search: Requested response size was greater than Search Response Limits";
const TYPES = ["ticket", "user", "organization", "group"] as const;
// A search reads only what all rows have, and keeps each row beside its type.
const TABLES = {
  ticket: tickets,
  user: users,
  organization: organizations,
  group: groups,
} as unknown as Record<Hit["type"], Table<Row, "id" | "created_at">>;
const RECORD_NAMES = { ticket: ticketName, user: userName, organization: organizationName };
const DOUBTS = ["How terms combine, and what each keyword looks at", "Words match whole, with no stemming"];
const query = z.string().min(1);

function isSetting({ key }: Term): boolean {
  return key === "order_by" || key === "sort";
}

function matcher(tx: Tx, index: Tables, terms: readonly Term[]): (hit: Hit) => boolean {
  const filters = terms.filter((term) => !isSetting(term));
  const fits = matcherFor(filters, index, tx.now);
  return (hit) => (hit.type !== "user" || isActive(hit.row)) && fits(hit);
}

function hitsFor(tx: Tx, terms: readonly Term[]): Hit[] {
  const index = tx.searchIndex();
  const fits = matcher(tx, index, terms);
  const named = terms.flatMap(({ key, value, negated }) =>
    key === "type" && !negated ? value.toLowerCase() : [],
  );
  const stray = named.find((type) => !Object.hasOwn(TABLES, type));
  if (stray) throw unsupported(`"type:${stray}" in a Zendesk search`);
  return TYPES.filter((type) => named.length === 0 || named.includes(type)).flatMap((type) =>
    [...index.scan(TABLES[type], "id")].map((row) => ({ type, row }) as Hit).filter(fits),
  );
}

/** With no relevance to go by, the default order is the latest update first. */
function sorted(hits: Hit[], sortBy = "updated_at", order = "desc"): Hit[] {
  const by = sortBy
    .replace("ticket_type", "type")
    .replace(/^(created|updated)$/, "$1_at")
    .replace("relevance", "updated_at");
  if (!/^(updated_at|created_at|priority|status|type)$/.test(by))
    throw unsupported(`sorting a Zendesk search by "${sortBy}"`);
  const rankOf = ({ row }: Hit): number | string => RANKS[by]?.indexOf(row[by]) ?? String(row[by] ?? "");
  hits.sort((a, b) => Number(rankOf(a) > rankOf(b)) - Number(rankOf(a) < rankOf(b)));
  return order === "asc" ? hits : hits.reverse();
}

/** A row from a lagging index is not the record as it stands, so it does not count as having read it. */
function noted(tx: Tx, page: Page<Hit>): Page<Hit> {
  for (const { type, row } of page.rows)
    if (type !== "group" && tx.get(TABLES[type], row.id) === row) tx.noteRead(RECORD_NAMES[type](row.id));
  return page;
}

const search = defineOperation({
  id: "zendesk.search",
  tool: "zendesk_search",
  writes: false,
  source: "documentation",
  unverified: [
    ...DOUBTS,
    "The default order is by last update, not by relevance",
    "It lags only under `stale_read`",
  ],
  input: z.object({ query, ...pagingFields }),
  run(tx, { query: text, sort_by, sort_order, page = 1, ...paging }) {
    if (wantsCursor(paging)) throw refused(400, "InvalidPaginationParameter", "page must be an integer");
    const size = tx.pageSize(Math.min(paging.per_page ?? 100, 100), { byOffset: true });
    const skipped = (page - 1) * size;
    if (skipped >= MAX_RESULTS) throw refused(422, "invalid", TOO_DEEP);
    const terms = parseQuery(tx, text);
    const setting = (key: string): string | undefined => terms.find((term) => term.key === key)?.value;
    const hits = sorted(hitsFor(tx, terms), sort_by ?? setting("order_by"), sort_order ?? setting("sort"));
    // As documented, `count` is the true total, so the link past the last result that can be had leads to a 422.
    const rows = hits.slice(skipped, Math.min(skipped + size, MAX_RESULTS));
    return noted(tx, { rows, size, count: hits.length, page, more: skipped + size < hits.length });
  },
});

const count = defineOperation({
  id: "zendesk.search.count",
  writes: false,
  source: "specification",
  unverified: DOUBTS,
  input: z.object({ query }),
  run: (tx, input) => hitsFor(tx, parseQuery(tx, input.query)).length,
});

const exportAll = defineOperation({
  id: "zendesk.search.export",
  writes: false,
  source: "recording",
  unverified: [...DOUBTS, "The oldest comes first", "Cursors never expire"],
  input: z.object({ query, type: z.enum(TYPES).optional(), ...pagingFields }),
  run(tx, { query: text, type, ...paging }) {
    if (!type) throw refused(400, "ParameterMissing", "Parameter filter[type] is required");
    const terms = parseQuery(tx, text);
    if (terms.some((term) => term.key === "type" && term.value.toLowerCase() !== type))
      throw refused(400, "InvalidParameter", "The query's type differs from filter[type]");
    if (paging.page !== undefined || terms.some(isSetting))
      throw unsupported("numbered pages or sorting in a Zendesk search export");
    const index = tx.searchIndex();
    const fits = matcher(tx, index, terms);
    const keep = (row: Row): boolean => fits({ type, row } as Hit);
    const page = cursorPage(tx, { ...indexed(index, TABLES[type], "created_at"), keep }, paging, MAX_RESULTS);
    // As specified, it only goes forwards.
    return noted(tx, { ...page, before: null, rows: page.rows.map((row) => ({ type, row }) as Hit) });
  },
});

export function showHit(
  hit: Hit,
  site: Site,
  formatTicketHit = (ticket: Ticket): Fields => showTicket(ticket, site),
): object {
  const result_type = hit.type;
  if (hit.type === "ticket") return { ...formatTicketHit(hit.row), result_type };
  if (hit.type === "user") return { ...showUser(hit.row, site), result_type };
  return { ...(hit.type === "group" ? showGroup : showOrganization)(hit.row, site), result_type };
}

function hitsReply(page: Page<Hit>, exchange: Exchange): Reply {
  const loaded = sideLoads(exchange, {
    tickets: page.rows.flatMap((hit) => (hit.type === "ticket" ? hit.row : [])),
    users: page.rows.flatMap((hit) => (hit.type === "user" ? hit.row : [])),
    others: page.rows.flatMap((hit) => (hit.type === "organization" ? hit.row : [])),
  });
  const results = page.rows.map((hit) => showHit(hit, exchange, (ticket) => showIncluding(ticket, exchange)));
  return ok({ results, facets: null, ...loaded, ...pageKeys(exchange, page) });
}

/** zenpy repeats the query's type as a filter, which only the export has a use for. */
function queryIn(exchange: Exchange): { query?: string } {
  const text = exchange.query("query");
  if (text?.includes("type:")) exchange.query("filter[type]");
  return { query: text };
}

export const searchRoutes = [
  route("GET /search", search, {
    input: (exchange) => ({ ...pagingOf(exchange), ...queryIn(exchange) }),
    reply: hitsReply,
  }),
  route("GET /search/count", count, { input: queryIn, reply: (total) => ok({ count: total }) }),
  route("GET /search/export", exportAll, {
    input: (exchange) => ({ ...paged("query")(exchange), type: exchange.query("filter[type]") }),
    reply: hitsReply,
  }),
];
