// Tickets as the vendor sends them. The defaults are those of a recorded minimal create.
import type { Fields } from "../../../world/journal/entry.ts";
import { first, type Tables } from "../../../world/state/table.ts";
import { BRAND_ID } from "../account.ts";
import { attachmentsIn, showAttachment } from "../attachments.ts";
import { exportPlace, type Row, type Site, shown } from "../rows.ts";
import { everyCustomField } from "./custom-fields.ts";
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

export function showTicket(ticket: Ticket, site: Site): Row {
  const custom_fields = everyCustomField(site.tables, ticket);
  return Object.assign(shown(site, "tickets", TICKET_DEFAULTS, ticket), {
    raw_subject: ticket.subject,
    has_incidents: ticket.has_incidents ?? hasIncidents(site.tables, ticket),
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

/** A comment as an event of its audit. */
export function commentEvent(comment: Comment, site: Site): Fields {
  const { id, author_id, body, html_body = htmlOf(body), audit_id } = comment;
  return {
    id,
    type: "Comment",
    author_id,
    body,
    html_body: `<div class="zd-comment" dir="auto">${html_body}</div>`,
    plain_body: body,
    public: comment.public,
    attachments: attachmentsIn(site.tables, comment).map((attachment) => showAttachment(attachment, site)),
    audit_id,
  };
}

export function showComment(comment: Comment, site: Site): Fields {
  const { via = VIA, metadata = {} } = site.tables.get(audits, comment.audit_id) ?? {};
  return Object.assign(commentEvent(comment, site), {
    via,
    created_at: comment.created_at,
    metadata: { system: {}, custom: metadata },
  });
}
