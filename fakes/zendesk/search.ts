import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { Refusal } from "../../world/failure.ts";
import type { Tx } from "../../world/transaction.ts";
import type { Route } from "../router.ts";
import { defineOperation } from "../service.ts";
import { offsetPage, pageReply, pagingFields, pagingOf } from "./paging.ts";
import { fitsTime, hasWords, parseQuery, relates, type Term } from "./search-query.ts";
import { showGroup, showOrganization, showTicket, showUser } from "./shapes.ts";
import { sideLoads } from "./side-loads.ts";
import {
  commentsOn,
  groups,
  type Id,
  type Named,
  organizations,
  PRIORITIES,
  STATUSES,
  type Ticket,
  tickets,
  type User,
  users,
} from "./tables.ts";
import { ticketName } from "./ticket-fields.ts";
import { agentUserId } from "./users.ts";

const MAX_RESULTS = 1000;
const RANKS: Record<string, readonly unknown[]> = { status: STATUSES, priority: PRIORITIES };

type Hit =
  | { type: "ticket"; row: Ticket }
  | { type: "user"; row: User }
  | { type: "group" | "organization"; row: Named };

function isNamed(row: Fields | undefined, value: string): boolean {
  if (value === "none") return row === undefined;
  return (
    row !== undefined &&
    (String(row.id) === value || String(row.email).toLowerCase() === value || hasWords(row.name, value))
  );
}

function textsOf({ type, row }: Hit, tx: Tx): unknown[] {
  if (type !== "ticket") return [row.name, row.email, row.phone, row.notes, row.details];
  return [row.id, row.subject, ...row.tags, ...[...commentsOn(tx, row.id)].map((comment) => comment.body)];
}

function fits(hit: Hit, term: Term, tx: Tx): boolean {
  const { row } = hit;
  const { key } = term;
  const value = term.value.toLowerCase();
  const equals = (field: unknown): boolean => String(field ?? "none").toLowerCase() === value;
  const related = (field: string): Id => (row[field] as Id | null | undefined) ?? "";
  switch (key) {
    case undefined:
      return textsOf(hit, tx).some((text) => hasWords(text, value));
    case "type":
      return hit.type === value;
    case "status":
    case "priority": {
      const ranks = RANKS[key] ?? [];
      const [rank, wanted] = [ranks.indexOf(row[key]), ranks.indexOf(value)];
      return (
        hit.type === "ticket" &&
        (rank < 0 || wanted < 0 ? equals(row[key]) : relates(rank, term.relation, wanted, wanted + 1))
      );
    }
    case "created":
    case "updated":
      return fitsTime(row[`${key}_at`], term, tx.now);
    case "tags": {
      const held = (row.tags ?? []) as string[];
      return value === "none" ? held.length === 0 : value.split(/\s+/).every((tag) => held.includes(tag));
    }
    case "requester":
    case "assignee":
    case "submitter":
      return (
        hit.type === "ticket" &&
        isNamed(tx.get(users, related(`${key}_id`)), value === "me" ? String(agentUserId(tx)) : value)
      );
    case "group":
    case "organization":
      return (
        equals(row[`${key}_id`]) ||
        isNamed(tx.get(key === "group" ? groups : organizations, related(`${key}_id`)) ?? {}, value)
      );
    case "subject":
    case "description":
    case "name":
      return hasWords(row[key], value);
    case "ticket_type":
      return hit.type === "ticket" && equals(row.type);
    default: {
      const custom =
        hit.type === "ticket"
          ? hit.row.custom_fields.find(({ id }) => key === `custom_field_${id}`)
          : undefined;
      return equals(custom ? custom.value : row[key]);
    }
  }
}

/** All terms must hold, except that terms with one key and a colon are alternatives. */
function fitsAll(hit: Hit, terms: readonly Term[], tx: Tx): boolean {
  const isOption = (term: Term): boolean => term.key !== undefined && term.relation === ":" && !term.negated;
  return terms.every((term) =>
    isOption(term)
      ? terms.some((other) => isOption(other) && other.key === term.key && fits(hit, other, tx))
      : fits(hit, term, tx) !== term.negated,
  );
}

export const search = defineOperation({
  id: "zendesk.search",
  tool: "zendesk_search",
  writes: false,
  input: z.object({ query: z.string().min(1), ...pagingFields }),
  run(tx, { query, ...paging }) {
    if (paging.page_size !== undefined) {
      throw new Refusal({
        reason: "refused",
        status: 400,
        code: "InvalidPaginationParameter",
        message: "page must be an integer",
      });
    }
    if (((paging.page ?? 1) - 1) * Math.min(paging.per_page ?? 100, 100) >= MAX_RESULTS) {
      const message = "Invalid search: Requested response size was greater than Search Response Limits";
      throw new Refusal({ reason: "refused", status: 422, code: "invalid", message });
    }
    const parsed = parseQuery(query);
    const setting = (key: string): string | undefined => parsed.find((term) => term.key === key)?.value;
    const terms = parsed.filter(({ key }) => key !== "order_by" && key !== "sort");
    const everything: Hit[] = [
      ...[...tx.scan(tickets, "id")].map((row) => ({ type: "ticket" as const, row })),
      ...[...tx.scan(users, "id")].map((row) => ({ type: "user" as const, row })),
      ...[...tx.scan(organizations, "id")].map((row) => ({ type: "organization" as const, row })),
      ...[...tx.scan(groups, "id")].map((row) => ({ type: "group" as const, row })),
    ];
    // With no relevance to go by, the default order is the latest update first.
    const by = (paging.sort_by ?? setting("order_by") ?? "updated_at")
      .replace("ticket_type", "type")
      .replace(/^(created|updated)$/, "$1_at");
    const rankOf = ({ row }: Hit): string => String(RANKS[by]?.indexOf(row[by]) ?? row[by] ?? "");
    const hits = everything
      .filter((hit) => fitsAll(hit, terms, tx))
      .sort((a, b) => rankOf(a).localeCompare(rankOf(b)));
    if ((paging.sort_order ?? setting("sort")) !== "asc") hits.reverse();
    const page = offsetPage((limit) => hits.slice(0, limit), hits.length, paging);
    for (const { type, row } of page.rows) if (type === "ticket") tx.noteRead(ticketName(row.id));
    return page;
  },
});

function showHit(hit: Hit, origin: string): Fields {
  if (hit.type === "ticket") return showTicket(hit.row, origin);
  if (hit.type === "user") return showUser(hit.row, origin);
  return (hit.type === "group" ? showGroup : showOrganization)(hit.row, origin);
}

export const searchRoutes: Route[] = [
  {
    method: "GET",
    path: "/search",
    answer(request, door) {
      const page = door.call(search, {
        ...pagingOf(request),
        query: request.query.get("query") ?? undefined,
      });
      const results = page.rows.map((hit) => ({ ...showHit(hit, request.origin), result_type: hit.type }));
      const loaded = sideLoads(
        request,
        door.tables,
        page.rows.map((hit) => hit.row),
      );
      return pageReply(request, page, { results, facets: null, ...loaded });
    },
  },
];
