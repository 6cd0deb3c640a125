import { z } from "zod";
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Table, Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import type { Reply } from "../../../contract/http.ts";
import { refused } from "../../wire/errors.ts";
import { cursorPage, indexListing, type Page, pagingFields, wantsCursor } from "../../wire/paging.ts";
import { paged, pageKeys, parsePaging } from "../../wire/replies.ts";
import { ok, route } from "../../wire/route.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { formatTicketWithCount, sideLoads } from "../../wire/side-loads.ts";
import { createOperation } from "../common/operations.ts";
import type { FormatContext, Row } from "../common/rows.ts";
import { organizationName, userName } from "../people/directory.ts";
import { formatGroup, formatOrganization, formatUser } from "../people/format.ts";
import { groups, isActive, organizations, users } from "../people/tables.ts";
import { formatTicket } from "../tickets/format.ts";
import { type Ticket, ticketName, tickets } from "../tickets/tables.ts";
import { createMatcher, type Hit, RANKS } from "./match.ts";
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
const UNVERIFIED = [
  "How terms combine, and what each keyword looks at",
  "Words match whole, with no stemming",
];
const query = z.string().min(1);

function isSortTerm({ key }: Term): boolean {
  return key === "order_by" || key === "sort";
}

function createFilter(tx: Tx, index: Tables, terms: readonly Term[]): (hit: Hit) => boolean {
  const filters = terms.filter((term) => !isSortTerm(term));
  const matches = createMatcher(filters, index, tx.now);
  return (hit) => (hit.type !== "user" || isActive(hit.row)) && matches(hit);
}

function findHits(tx: Tx, terms: readonly Term[]): Hit[] {
  const index = tx.searchIndex();
  const matches = createFilter(tx, index, terms);
  const types = terms.flatMap(({ key, value, negated }) =>
    key === "type" && !negated ? value.toLowerCase() : [],
  );
  const unknownType = types.find((type) => !Object.hasOwn(TABLES, type));
  if (unknownType) throw unsupported(`"type:${unknownType}" in a Zendesk search`);
  return TYPES.filter((type) => types.length === 0 || types.includes(type)).flatMap((type) =>
    [...index.scan(TABLES[type], "id")].map((row) => ({ type, row }) as Hit).filter(matches),
  );
}

/** With no relevance to go by, the default order is the latest update first. */
function sortHits(hits: Hit[], sortBy = "updated_at", order = "desc"): Hit[] {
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

/** A row from a lagging index is out of date, so it does not count as a read of the record. */
function noteHitReads(tx: Tx, page: Page<Hit>): Page<Hit> {
  for (const { type, row } of page.rows)
    if (type !== "group" && tx.get(TABLES[type], row.id) === row) tx.noteRead(RECORD_NAMES[type](row.id));
  return page;
}

const search = createOperation("zendesk.search", {
  tool: "zendesk_search",
  source: "documentation",
  unverified: [
    ...UNVERIFIED,
    "The default order is by last update, not by relevance",
    "It lags only under `stale_read`",
  ],
  input: { query, ...pagingFields },
  run(tx, { query: text, sort_by, sort_order, page = 1, ...paging }) {
    if (wantsCursor(paging)) throw refused(400, "InvalidPaginationParameter", "page must be an integer");
    const size = tx.pageSize(Math.min(paging.per_page ?? 100, 100), { byOffset: true });
    const skipped = (page - 1) * size;
    if (skipped >= MAX_RESULTS) throw refused(422, "invalid", TOO_DEEP);
    const terms = parseQuery(tx, text);
    const termValue = (key: string): string | undefined => terms.find((term) => term.key === key)?.value;
    const sortBy = sort_by ?? termValue("order_by");
    const hits = sortHits(findHits(tx, terms), sortBy, sort_order ?? termValue("sort"));
    // As documented, `count` is the true total, so the link past the last reachable result leads to a 422.
    const rows = hits.slice(skipped, Math.min(skipped + size, MAX_RESULTS));
    return noteHitReads(tx, { rows, size, count: hits.length, page, more: skipped + size < hits.length });
  },
});

const count = createOperation("zendesk.search.count", {
  source: "specification",
  unverified: UNVERIFIED,
  input: { query },
  run: (tx, input) => findHits(tx, parseQuery(tx, input.query)).length,
});

const exportAll = createOperation("zendesk.search.export", {
  source: "recording",
  unverified: [...UNVERIFIED, "The oldest comes first", "Cursors never expire"],
  input: { query, type: z.enum(TYPES).optional(), ...pagingFields },
  run(tx, { query: text, type, ...paging }) {
    if (!type) throw refused(400, "ParameterMissing", "Parameter filter[type] is required");
    const terms = parseQuery(tx, text);
    if (terms.some((term) => term.key === "type" && term.value.toLowerCase() !== type))
      throw refused(400, "InvalidParameter", "The query's type differs from filter[type]");
    if (paging.page !== undefined || terms.some(isSortTerm))
      throw unsupported("numbered pages or sorting in a Zendesk search export");
    const index = tx.searchIndex();
    const matches = createFilter(tx, index, terms);
    const keep = (row: Row): boolean => matches({ type, row } as Hit);
    const listing = { keep, ...indexListing(index, TABLES[type], "created_at") };
    const page = cursorPage(tx, listing, paging, MAX_RESULTS);
    // As specified, a search export pages only forwards.
    return noteHitReads(tx, { ...page, before: null, rows: page.rows.map((row) => ({ type, row }) as Hit) });
  },
});

export function formatHit(
  hit: Hit,
  context: FormatContext,
  formatTicketHit = (ticket: Ticket): Fields => formatTicket(ticket, context),
): object {
  const result_type = hit.type;
  if (hit.type === "ticket") return { ...formatTicketHit(hit.row), result_type };
  if (hit.type === "user") return { ...formatUser(hit.row, context), result_type };
  return { ...(hit.type === "group" ? formatGroup : formatOrganization)(hit.row, context), result_type };
}

function hitsReply(page: Page<Hit>, request: RouteRequest): Reply {
  const loaded = sideLoads(request, {
    tickets: page.rows.flatMap((hit) => (hit.type === "ticket" ? hit.row : [])),
    users: page.rows.flatMap((hit) => (hit.type === "user" ? hit.row : [])),
    others: page.rows.flatMap((hit) => (hit.type === "organization" ? hit.row : [])),
  });
  const results = page.rows.map((hit) =>
    formatHit(hit, request, (ticket) => formatTicketWithCount(ticket, request)),
  );
  return ok({ results, facets: null, ...loaded, ...pageKeys(request, page) });
}

/** zenpy repeats the query's type as a filter, which only the export has a use for. */
function parseQueryParameter(request: RouteRequest): { query?: string } {
  const text = request.query("query");
  if (text?.includes("type:")) request.query("filter[type]");
  return { query: text };
}

export const searchRoutes = [
  route("GET /search", search, {
    input: (request) => ({ ...parsePaging(request), ...parseQueryParameter(request) }),
    reply: hitsReply,
  }),
  route("GET /search/count", count, { input: parseQueryParameter, reply: (total) => ok({ count: total }) }),
  route("GET /search/export", exportAll, {
    input: (request) => ({ ...paged("query")(request), type: request.query("filter[type]") }),
    reply: hitsReply,
  }),
];
