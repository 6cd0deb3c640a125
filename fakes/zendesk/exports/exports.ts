import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Place, Table, Tables } from "../../../world/state/table.ts";
import type { Reply } from "../../contract/http.ts";
import { defineOperation, type Operation } from "../../contract/operation.ts";
import { organizationName, userName } from "../people/directory.ts";
import { showOrganization, showUser } from "../people/shapes.ts";
import { deletedOrganizations, organizations, users } from "../people/tables.ts";
import { exportPlace, type Row } from "../rows.ts";
import { eventsOf } from "../tickets/audits.ts";
import { impliedAudit } from "../tickets/history.ts";
import {
  type Audit,
  auditPlace,
  audits,
  comments,
  deletedTickets,
  ticketName,
  tickets,
} from "../tickets/tables.ts";
import { type Id, secondsOf } from "../values.ts";
import type { Exchange } from "../wire/exchange.ts";
import { linkTo } from "../wire/pages.ts";
import { ok, type Route, route } from "../wire/route.ts";
import { included, showIncluding, sideLoads } from "../wire/side-loads.ts";
import { type Stretch, streamFields, stretchOf } from "./stream.ts";

const DOUBTS = [
  "The latest minute is withheld only under `stale_read`, and otherwise raises a warning",
  "Pages by time do not repeat rows where they meet, except at the end of the stream",
  "There is no way back: `before_cursor` is null",
];

function exportOf<Kept extends Row>(
  name: string,
  recordName: (id: Id) => string,
  table: Table<Kept, "exported">,
  deleted?: Table<Kept, "exported">,
): Operation<unknown, Stretch<Kept>> {
  return defineOperation({
    id: `zendesk.${name}.export`,
    writes: false,
    source: "recording",
    unverified: DOUBTS,
    input: z.object(streamFields),
    run(tx, asked) {
      const index = tx.searchIndex();
      const tables = deleted ? [table, deleted] : [table];
      const stretch = stretchOf<Kept>(tx, asked, {
        sources: (after) => tables.map((source) => tx.scan(source, "exported", { after })),
        placeOf: exportPlace,
        isIndexed: (row) => index.get(table, row.id) === tx.get(table, row.id),
      });
      for (const row of stretch.rows) tx.noteRead(recordName(row.id));
      return stretch;
    },
  });
}

function* impliedAudits(tables: Tables, after: Place): Iterable<Audit> {
  for (const comment of tables.scan(comments, "unaudited", { after })) yield impliedAudit(tables, comment);
}

const exportEvents = defineOperation({
  id: "zendesk.ticket_event.export",
  writes: false,
  source: "specification",
  unverified: [...DOUBTS.slice(0, 2), "The shape of `child_events`"],
  input: z.object(streamFields),
  run(tx, asked) {
    const index = tx.searchIndex();
    return stretchOf<Audit>(tx, asked, {
      sources: (after) => [tx.scan(audits, "exported", { after }), impliedAudits(tx, after)],
      placeOf: auditPlace,
      isIndexed: (audit) => index.get(audits, audit.id) === tx.get(audits, audit.id),
    });
  },
});

/** Without `comment_events`, a comment is only said to be there. */
function showEvent(audit: Audit, exchange: Exchange): Fields {
  const child_events = eventsOf(audit, exchange).map(({ type, field_name, value, ...event }) => {
    const common = { id: event.id, via: "Web service", via_reference_id: null, event_type: type };
    if (field_name !== undefined) return { ...event, ...common, [String(field_name)]: value };
    if (type !== "Comment" || included(exchange).includes("comment_events"))
      return { ...event, ...common, type };
    return { ...common, comment_present: true, comment_public: event.public };
  });
  const { id, ticket_id, author_id: updater_id, created_at } = audit;
  const timestamp = secondsOf(created_at);
  return {
    id,
    ticket_id,
    timestamp,
    created_at,
    updater_id,
    via: "Web service",
    event_type: "Audit",
    child_events,
  };
}

/** As recorded, the link onwards stays set at the end of the stream, for the next poll. */
function streamRoute<Kept>(
  path: string,
  operation: Operation<unknown, Stretch<Kept>>,
  body: (rows: Kept[], exchange: Exchange) => Fields,
): Route[] {
  const by_time = !path.endsWith("/cursor");
  return route(`GET /incremental/${path}`, operation, {
    input(exchange) {
      const asked = exchange.pick("start_time", "per_page", ...(by_time ? [] : ["cursor"]));
      // node-zendesk writes an argument that it was not given as a word.
      const given = Object.entries(asked).filter(([, value]) => value !== "undefined" && value !== "null");
      return { ...Object.fromEntries(given), by_time };
    },
    reply({ rows, end_of_stream, cursor, end_time }, exchange): Reply {
      const onwards = by_time
        ? { count: rows.length, end_time, next_page: linkTo(exchange, "start_time", end_time) }
        : {
            after_cursor: cursor,
            after_url: linkTo(exchange, "cursor", cursor, "start_time"),
            before_cursor: null,
            before_url: null,
          };
      return ok({ ...body(rows, exchange), ...onwards, end_of_stream });
    },
  });
}

const exportTickets = exportOf("ticket", ticketName, tickets, deletedTickets);
const exportUsers = exportOf("user", userName, users);
const exportOrganizations = exportOf("organization", organizationName, organizations, deletedOrganizations);

export const exportRoutes = [
  ...["tickets", "tickets/cursor"].map((path) =>
    streamRoute(path, exportTickets, (rows, exchange) => ({
      tickets: rows.map((ticket) => ({
        ...showIncluding(ticket, exchange),
        ...(exchange.tables.get(deletedTickets, ticket.id) ? { status: "deleted" } : {}),
      })),
      ...sideLoads(exchange, { tickets: rows }),
    })),
  ),
  ...["users", "users/cursor"].map((path) =>
    streamRoute(path, exportUsers, (rows, exchange) => ({
      users: rows.map((user) => showUser(user, exchange)),
      ...sideLoads(exchange, { users: rows }),
    })),
  ),
  streamRoute("organizations", exportOrganizations, (rows, exchange) => ({
    organizations: rows.map((one) => ({ deleted_at: null, ...showOrganization(one, exchange) })),
  })),
  streamRoute("ticket_events", exportEvents, (rows, exchange) => ({
    ticket_events: rows.map((audit) => showEvent(audit, exchange)),
    ...sideLoads(exchange, { others: rows }, ["comment_events"]),
  })),
];
