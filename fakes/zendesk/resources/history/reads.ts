// These routes read a ticket's history: its comments, audits and metrics.
import { z } from "zod";
import type { Tables } from "../../../../world/state/table.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found } from "../../wire/errors.ts";
import { arrayListing, indexListing, type Listing, paginate, pagingFields } from "../../wire/paging.ts";
import { oneReply, paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { pageSideLoads } from "../../wire/side-loads.ts";
import { type Id, id } from "../common/values.ts";
import { formatComment } from "../tickets/format.ts";
import { ticketListing } from "../tickets/reads.ts";
import { type Comment, comments, ticketName, tickets } from "../tickets/tables.ts";
import { auditsOn } from "./audits.ts";
import { formatAudit } from "./format.ts";
import { formatMetrics } from "./metrics.ts";

export function commentListing(tables: Tables, ticketId: Id): Listing<Comment> {
  return { ...indexListing(tables, comments, "ticket", [String(ticketId)]), sortedBy: ["created_at", "id"] };
}

const listComments = defineOperation({
  id: "zendesk.ticket.comments",
  tool: "zendesk_get_comments",
  writes: false,
  target: ["ticket_id"],
  source: "recording",
  input: z.object({ ticket_id: id, ...pagingFields }),
  run: (tx, { ticket_id, ...paging }) =>
    paginate(tx, commentListing(tx, found(tx.get(tickets, ticket_id)).id), paging),
});

const listAudits = defineOperation({
  id: "zendesk.ticket.audits",
  writes: false,
  target: ["ticket_id"],
  source: "recording",
  unverified: ["There are no Notification or Cc events, since no trigger fires"],
  input: z.object({ ticket_id: id, ...pagingFields }),
  run(tx, { ticket_id, ...paging }) {
    const history = auditsOn(tx, found(tx.get(tickets, ticket_id)).id);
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

const getMetrics = defineOperation({
  id: "zendesk.ticket.metrics",
  writes: false,
  target: ["ticket_id"],
  ...METRICS,
  input: z.object({ ticket_id: id }),
  run: (tx, { ticket_id }) => found(tx.get(tickets, ticket_id)),
});

const listMetrics = defineOperation({
  id: "zendesk.ticket_metric.list",
  writes: false,
  source: METRICS.source,
  unverified: [...METRICS.unverified, "The newest ticket comes first"],
  input: z.object(pagingFields),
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
  route("GET /tickets/:ticket_id/metrics", getMetrics, { reply: oneReply("ticket_metric", formatMetrics) }),
  route("GET /ticket_metrics", listMetrics, {
    input: paged(),
    reply: pageReply("ticket_metrics", formatMetrics),
  }),
];
