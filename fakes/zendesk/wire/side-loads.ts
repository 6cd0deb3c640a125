// A side-load is an array that `?include=users,groups` adds beside a reply's main key.
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Table } from "../../../world/state/table.ts";
import type { FormatContext } from "../resources/common/rows.ts";
import { distinct } from "../resources/common/values.ts";
import { auditsOn, formatAudit } from "../resources/history/audits.ts";
import { formatMetrics } from "../resources/history/metrics.ts";
import { groupsOf } from "../resources/people/directory.ts";
import {
  formatGroup,
  formatIdentity,
  formatOrganization,
  formatUser,
  identitiesOf,
} from "../resources/people/format.ts";
import { groups, organizations, type User, users } from "../resources/people/tables.ts";
import { formatTicket } from "../resources/tickets/format.ts";
import { commentsOn, type Ticket } from "../resources/tickets/tables.ts";
import type { Page } from "./paging.ts";
import type { RouteRequest } from "./route-request.ts";

/** The rows of a reply are grouped by kind, because some side-loads apply to one kind only. */
interface ReplyRows {
  tickets?: readonly Ticket[];
  users?: readonly User[];
  others?: readonly object[];
}

const PEOPLE = ["requester_id", "submitter_id", "assignee_id", "author_id", "collaborator_ids"];

function relatedRows<Row>(
  { tables }: FormatContext,
  shown: ReplyRows,
  table: Table<Row, string>,
  fields: readonly string[],
): Row[] {
  const rows: Fields[] = Object.values(shown).flat();
  const keys = distinct(rows.flatMap((row) => fields.flatMap((field) => row[field] ?? [])));
  return keys.flatMap((key) => tables.get(table, String(key)) ?? []);
}

/** A loader gives nothing for a reply that it does not apply to. */
const LOADERS: Record<string, (context: FormatContext, shown: ReplyRows) => object[] | undefined> = {
  users: (context, shown) =>
    relatedRows(context, shown, users, PEOPLE).map((user) => formatUser(user, context)),
  organizations: (context, shown) =>
    relatedRows(context, shown, organizations, ["organization_id"]).map((row) =>
      formatOrganization(row, context),
    ),
  groups(context, shown) {
    const joined = shown.users?.flatMap((user) => groupsOf(context.tables, user)) ?? [];
    const all = distinct([...relatedRows(context, shown, groups, ["group_id"]), ...joined]);
    return all.map((group) => formatGroup(group, context));
  },
  identities: (context, shown) =>
    shown.users
      ?.flatMap((user) => identitiesOf(user, context.tables))
      .map((row) => formatIdentity(row, context)),
  metric_sets: (context, shown) => shown.tickets?.map((ticket) => formatMetrics(ticket, context)),
  last_audits: (context, shown) =>
    shown.tickets
      ?.flatMap(({ id }) => auditsOn(context.tables, id).slice(-1))
      .map((audit) => formatAudit(audit, context)),
};

/** A search nests the names, as in `tickets(users,groups)`. zenpy sends Python's `None` when it wants nothing. */
export function parseIncludes(request: RouteRequest): string[] {
  const names = (request.query("include") ?? "").replace(/\w+\(|\)/g, "").split(",");
  return distinct(names.map((name) => name.trim())).filter((name) => name !== "" && name !== "None");
}

/** `handled` lists the names that the route answers itself. */
export function sideLoads(request: RouteRequest, shown: ReplyRows, handled: string[] = []): Fields {
  const names = parseIncludes(request).filter(
    (name) => !handled.includes(name) && !(name === "comment_count" && shown.tickets),
  );
  return Object.fromEntries(
    names.map((name) => {
      const rows = Object.hasOwn(LOADERS, name) ? LOADERS[name]?.(request, shown) : undefined;
      if (!rows) throw unsupported(`side-loading "${name}" from this Zendesk route`);
      return [name, rows];
    }),
  );
}

/** Gives the side-loads of a page whose rows are all of one kind. */
export function pageSideLoads(kind: keyof ReplyRows): (page: Page<object>, request: RouteRequest) => Fields {
  return ({ rows }, request) => sideLoads(request, { [kind]: rows });
}

/** `comment_count` is asked for as a side-load, but is a field of the ticket. */
export function formatTicketWithCount(ticket: Ticket, request: RouteRequest): Fields {
  const formatted = formatTicket(ticket, request);
  if (!parseIncludes(request).includes("comment_count")) return formatted;
  return { ...formatted, comment_count: [...commentsOn(request.tables, ticket.id)].length };
}
