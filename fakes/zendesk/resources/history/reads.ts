import type { Tables } from "../../../../world/state/table.ts";
import { or404 } from "../../wire/errors.ts";
import { arrayListing, indexListing, type Listing, paginate, pagingFields } from "../../wire/paging.ts";
import { paged, pageReply, rowReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { pageSideLoads } from "../../wire/side-loads.ts";
import { createOperation, listOperation } from "../common/operations.ts";
import { type Id, id } from "../common/values.ts";
import { formatComment } from "../tickets/format.ts";
import { ticketListing } from "../tickets/reads.ts";
import { type Comment, comments, ticketName, tickets } from "../tickets/tables.ts";
import { auditsOn, formatAudit } from "./audits.ts";
import { formatMetrics } from "./metrics.ts";

export function commentListing(tables: Tables, ticketId: Id): Listing<Comment> {
  return { ...indexListing(tables, comments, "ticket", [String(ticketId)]), sortedBy: ["created_at", "id"] };
}

const listComments = listOperation("zendesk.ticket.comments", {
  tool: "zendesk_get_comments",
  source: "recording",
  input: { ticket_id: id },
  rows: (tx, { ticket_id }) => commentListing(tx, or404(tx.get(tickets, ticket_id)).id),
});

const listAudits = createOperation("zendesk.ticket.audits", {
  source: "recording",
  unverified: ["There are no Notification or Cc events, since no trigger fires"],
  input: { ticket_id: id, ...pagingFields },
  run(tx, { ticket_id, ...paging }) {
    const history = auditsOn(tx, or404(tx.get(tickets, ticket_id)).id);
    const page = paginate(tx, arrayListing(history, ["created_at", "id"]), paging);
    // The latest audit tells the caller the ticket's current state, so it counts as a read of the ticket.
    if (page.rows.some((audit) => audit === history.at(-1))) tx.noteRead(ticketName(ticket_id));
    return page;
  },
});

const METRICS = {
  source: "SDK",
  unverified: ["How each figure is worked out", "Business hours are calendar hours"],
} as const;

const getMetrics = createOperation("zendesk.ticket.metrics", {
  ...METRICS,
  input: { ticket_id: id },
  run: (tx, { ticket_id }) => or404(tx.get(tickets, ticket_id)),
});

const listMetrics = createOperation("zendesk.ticket_metric.list", {
  source: METRICS.source,
  unverified: [...METRICS.unverified, "The newest ticket comes first"],
  input: pagingFields,
  run: (tx, paging) =>
    paginate(tx, ticketListing(tx, {}), { ...paging, sort_order: paging.sort_order ?? "desc" }),
});

export const historyRoutes = [
  route("GET /tickets/:ticket_id/comments", listComments, {
    // No comment has inline images, so there are none to include.
    input: paged("include_inline_images"),
    reply: pageReply("comments", formatComment, pageSideLoads("others")),
  }),
  route("GET /tickets/:ticket_id/audits", listAudits, {
    input: paged(),
    reply: pageReply("audits", formatAudit, pageSideLoads("others")),
  }),
  route("GET /tickets/:ticket_id/metrics", getMetrics, { reply: rowReply("ticket_metric", formatMetrics) }),
  route("GET /ticket_metrics", listMetrics, {
    input: paged(),
    reply: pageReply("ticket_metrics", formatMetrics),
  }),
];
