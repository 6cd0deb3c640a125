// The arrays that `?include=users,groups` adds beside a reply's main key.

import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Table } from "../../../world/state/table.ts";
import type { Page } from "../paging.ts";
import { groupsOf } from "../people/directory.ts";
import { identitiesOf, showGroup, showIdentity, showOrganization, showUser } from "../people/shapes.ts";
import { groups, organizations, type User, users } from "../people/tables.ts";
import type { Site } from "../rows.ts";
import { showAudit } from "../tickets/audits.ts";
import { auditsOn } from "../tickets/history.ts";
import { showMetrics } from "../tickets/metrics.ts";
import { showTicket } from "../tickets/shapes.ts";
import { commentsOn, type Ticket } from "../tickets/tables.ts";
import { distinct } from "../values.ts";
import type { Exchange } from "./exchange.ts";

/** The rows in a reply, by what they are. */
interface Held {
  tickets?: readonly Ticket[];
  users?: readonly User[];
  others?: readonly object[];
}

const PEOPLE = ["requester_id", "submitter_id", "assignee_id", "author_id", "collaborator_ids"];

function referenced<Row>(
  { tables }: Site,
  held: Held,
  table: Table<Row, string>,
  fields: readonly string[],
): Row[] {
  const rows: Fields[] = Object.values(held).flat();
  const keys = distinct(rows.flatMap((row) => fields.flatMap((field) => row[field] ?? [])));
  return keys.flatMap((key) => tables.get(table, String(key)) ?? []);
}

/** Each gives nothing for a reply that it does not apply to. */
const LOADERS: Record<string, (site: Site, held: Held) => object[] | undefined> = {
  users: (site, held) => referenced(site, held, users, PEOPLE).map((user) => showUser(user, site)),
  organizations: (site, held) =>
    referenced(site, held, organizations, ["organization_id"]).map((one) => showOrganization(one, site)),
  groups(site, held) {
    const joined = held.users?.flatMap((user) => groupsOf(site.tables, user)) ?? [];
    const all = distinct([...referenced(site, held, groups, ["group_id"]), ...joined]);
    return all.map((group) => showGroup(group, site));
  },
  identities: (site, held) =>
    held.users?.flatMap((user) => identitiesOf(user, site.tables)).map((one) => showIdentity(one, site)),
  metric_sets: (site, held) => held.tickets?.map((ticket) => showMetrics(ticket, site)),
  last_audits: (site, held) =>
    held.tickets
      ?.flatMap(({ id }) => auditsOn(site.tables, id).slice(-1))
      .map((audit) => showAudit(audit, site)),
};

/** A search nests them, as in `tickets(users,groups)`. zenpy sends Python's `None` when it wants nothing. */
export function included(exchange: Exchange): string[] {
  const names = (exchange.query("include") ?? "").replace(/\w+\(|\)/g, "").split(",");
  return distinct(names.map((name) => name.trim())).filter((name) => name !== "" && name !== "None");
}

/** `own` are names that the route answers itself. */
export function sideLoads(exchange: Exchange, held: Held, own: readonly string[] = []): Fields {
  const names = included(exchange).filter(
    (name) => !own.includes(name) && !(name === "comment_count" && held.tickets),
  );
  return Object.fromEntries(
    names.map((name) => {
      const rows = Object.hasOwn(LOADERS, name) ? LOADERS[name]?.(exchange, held) : undefined;
      if (!rows) throw unsupported(`side-loading "${name}" from this Zendesk route`);
      return [name, rows];
    }),
  );
}

/** Gives the side-loads of a page whose rows are all of one kind. */
export function pageSideLoads(kind: keyof Held): (page: Page<object>, exchange: Exchange) => Fields {
  return ({ rows }, exchange) => sideLoads(exchange, { [kind]: rows });
}

/** `comment_count` is asked for as a side-load, but is a field of the ticket. */
export function showIncluding(ticket: Ticket, exchange: Exchange): Fields {
  const shown = showTicket(ticket, exchange);
  if (!included(exchange).includes("comment_count")) return shown;
  return { ...shown, comment_count: [...commentsOn(exchange.tables, ticket.id)].length };
}
