// Tickets and comments are formatted as Zendesk sends them, with the defaults of a recorded minimal create.
import type { Fields } from "../../../../world/journal/entry.ts";
import { first, type Tables } from "../../../../world/state/table.ts";
import { BRAND_ID } from "../account/account.ts";
import { formatAttachment, getAttachments } from "../attachments/attachments.ts";
import { exportPlace, type FormatContext, formatRow, type Row } from "../common/rows.ts";
import { everyCustomField } from "../ticket-fields/custom-fields.ts";
import { audits, type Comment, STATUSES, type Status, type Ticket, tickets } from "./tables.ts";

export const VIA = { channel: "api", source: { from: {}, to: {}, rel: null } };

export const TICKET_DEFAULTS = {
  external_id: null,
  via: VIA,
  type: null,
  recipient: null,
  organization_id: null,
  group_id: null,
  collaborator_ids: [],
  follower_ids: [],
  email_cc_ids: [],
  forum_topic_id: null,
  problem_id: null,
  has_incidents: false,
  is_public: true,
  due_at: null,
  satisfaction_rating: null,
  sharing_agreement_ids: [],
  followup_ids: [],
  ticket_form_id: 1_100_000_000_001,
  brand_id: BRAND_ID,
  allow_channelback: false,
  allow_attachments: true,
  from_messaging_channel: false,
};

/** Each status has one default custom status. */
export function customStatusId(status: Status): number {
  return 1_100_000_000_010 + STATUSES.indexOf(status);
}

export function statusWithId(customId: unknown): Status | undefined {
  return STATUSES.find((status) => customStatusId(status) === Number(customId));
}

export function hasIncidents(tables: Tables, { id, type }: Ticket): boolean {
  if (type !== "problem") return false;
  return first(tables.scan(tickets, "problem_id id", { prefix: [String(id)] })) !== undefined;
}

export function formatTicket(ticket: Ticket, context: FormatContext): Row {
  const custom_fields = everyCustomField(context.tables, ticket);
  return Object.assign(formatRow(context, "tickets", TICKET_DEFAULTS, ticket), {
    raw_subject: ticket.subject,
    has_incidents: ticket.has_incidents ?? hasIncidents(context.tables, ticket),
    custom_fields,
    fields: custom_fields,
    custom_status_id: customStatusId(ticket.status),
    generated_timestamp: exportPlace(ticket)[0],
  });
}

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function htmlOf(text: string): string {
  return escapeHtml(text)
    .split(/\n{2,}/)
    .map((paragraph) => `<p dir="auto">${paragraph.replaceAll("\n", "<br>")}</p>`)
    .join("");
}

/** Formats a comment as an event of its audit. */
export function commentEvent(comment: Comment, context: FormatContext): Fields {
  const { id, author_id, body, html_body = htmlOf(body), audit_id } = comment;
  return {
    id,
    type: "Comment",
    author_id,
    body,
    html_body: `<div class="zd-comment" dir="auto">${html_body}</div>`,
    plain_body: body,
    public: comment.public,
    attachments: getAttachments(context.tables, comment).map((file) => formatAttachment(file, context)),
    audit_id,
  };
}

export function formatComment(comment: Comment, context: FormatContext): Fields {
  const { via = VIA, metadata = {} } = context.tables.get(audits, comment.audit_id) ?? {};
  return Object.assign(commentEvent(comment, context), {
    via,
    created_at: comment.created_at,
    metadata: { system: {}, custom: metadata },
  });
}
