import type { Fields } from "../../../../world/journal/entry.ts";
import type { Table } from "../../../../world/state/table.ts";
import type { Reply } from "../../../contract/http.ts";
import type { Operation } from "../../../contract/operation.ts";
import { linkTo } from "../../wire/replies.ts";
import { ok, type Route, route } from "../../wire/route.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { formatTicketWithCount, parseIncludes, sideLoads } from "../../wire/side-loads.ts";
import { createOperation, noteReads, type Provenance } from "../common/operations.ts";
import type { Exportable } from "../common/rows.ts";
import { type Id, secondsOf } from "../common/values.ts";
import { formatAuditEvents, impliedAudit } from "../history/audits.ts";
import { organizationName, userName } from "../people/directory.ts";
import { formatOrganization, formatUser } from "../people/format.ts";
import { deletedOrganizations, organizations, users } from "../people/tables.ts";
import { type Audit, audits, comments, deletedTickets, ticketName, tickets } from "../tickets/tables.ts";
import { type ExportPage, type RowsAfter, readExportPage, streamFields } from "./stream.ts";

const UNVERIFIED = [
  "The latest minute is withheld only under `stale_read`, and otherwise raises a warning",
  "Pages by time do not repeat rows where they meet, except at the end of the stream",
  "There is no way back: `before_cursor` is null",
];

interface Export<Stored> extends Provenance {
  otherRows?: RowsAfter<Stored>;
  /** Names a row's record, if exporting the row counts as reading it. */
  recordName?(id: Id): string;
}

function exportOperation<Stored extends Exportable>(
  name: string,
  table: Table<Stored, "exported">,
  { otherRows, recordName, ...provenance }: Export<Stored>,
): Operation<unknown, ExportPage<Stored>> {
  return createOperation(`zendesk.${name}.export`, {
    source: "recording",
    unverified: UNVERIFIED,
    ...provenance,
    input: streamFields,
    run(tx, input) {
      const page = readExportPage(tx, input, table, otherRows);
      return recordName ? noteReads(tx, page, recordName) : page;
    },
  });
}

const exportTickets = exportOperation("ticket", tickets, {
  otherRows: (tables, after) => tables.scan(deletedTickets, "exported", { after }),
  recordName: ticketName,
});
const exportUsers = exportOperation("user", users, { recordName: userName });
const exportOrganizations = exportOperation("organization", organizations, {
  otherRows: (tables, after) => tables.scan(deletedOrganizations, "exported", { after }),
  recordName: organizationName,
});
const exportEvents = exportOperation("ticket_event", audits, {
  source: "specification",
  unverified: [...UNVERIFIED.slice(0, 2), "The shape of `child_events`"],
  *otherRows(tables, after) {
    for (const comment of tables.scan(comments, "unaudited", { after })) yield impliedAudit(tables, comment);
  },
});

/** Without `comment_events`, an event reports that a comment is present and leaves out its text. */
function formatEvent(audit: Audit, request: RouteRequest): Fields {
  const child_events = formatAuditEvents(audit, request).map(({ type, field_name, value, ...event }) => {
    const common = { id: event.id, via: "Web service", via_reference_id: null, event_type: type };
    if (field_name !== undefined) return { ...event, ...common, [String(field_name)]: value };
    if (type !== "Comment" || parseIncludes(request).includes("comment_events"))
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

/** As recorded, the link to the next page stays set at the end of the stream, for the next poll. */
function streamRoute<Stored>(
  path: string,
  operation: Operation<unknown, ExportPage<Stored>>,
  body: (rows: Stored[], request: RouteRequest) => Fields,
): Route[] {
  const by_time = !path.endsWith("/cursor");
  return route(`GET /incremental/${path}`, operation, {
    input(request) {
      const input = request.pick("start_time", "per_page", ...(by_time ? [] : ["cursor"]));
      // node-zendesk sends a missing argument as the text "undefined" or "null".
      const sent = Object.entries(input).filter(([, value]) => value !== "undefined" && value !== "null");
      return { ...Object.fromEntries(sent), by_time };
    },
    reply({ rows, end_of_stream, cursor, end_time }, request): Reply {
      const links = by_time
        ? { count: rows.length, end_time, next_page: linkTo(request, "start_time", end_time) }
        : {
            after_cursor: cursor,
            after_url: linkTo(request, "cursor", cursor, "start_time"),
            before_cursor: null,
            before_url: null,
          };
      return ok({ ...body(rows, request), ...links, end_of_stream });
    },
  });
}

export const exportRoutes = [
  ...["tickets", "tickets/cursor"].map((path) =>
    streamRoute(path, exportTickets, (rows, request) => ({
      tickets: rows.map((ticket) => ({
        ...formatTicketWithCount(ticket, request),
        ...(request.tables.get(deletedTickets, ticket.id) ? { status: "deleted" } : {}),
      })),
      ...sideLoads(request, { tickets: rows }),
    })),
  ),
  ...["users", "users/cursor"].map((path) =>
    streamRoute(path, exportUsers, (rows, request) => ({
      users: rows.map((user) => formatUser(user, request)),
      ...sideLoads(request, { users: rows }),
    })),
  ),
  streamRoute("organizations", exportOrganizations, (rows, request) => ({
    organizations: rows.map((row) => ({ deleted_at: null, ...formatOrganization(row, request) })),
  })),
  streamRoute("ticket_events", exportEvents, (rows, request) => ({
    ticket_events: rows.map((audit) => formatEvent(audit, request)),
    ...sideLoads(request, { others: rows }, ["comment_events"]),
  })),
];
