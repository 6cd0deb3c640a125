// Rows as the vendor sends them. The defaults are those of a recorded minimal create.
import type { Fields } from "../../world/entry.ts";
import { type Comment, type Named, STATUSES, type Ticket, type User } from "./tables.ts";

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
  brand_id: 1_100_000_000_002,
  allow_channelback: false,
  allow_attachments: true,
  from_messaging_channel: false,
};

export const USER_DEFAULTS = {
  time_zone: "UTC",
  iana_time_zone: "Etc/UTC",
  shared_phone_number: null,
  photo: null,
  locale_id: 1,
  locale: "en-US",
  organization_id: null,
  verified: false,
  external_id: null,
  tags: [],
  alias: null,
  active: true,
  shared: false,
  shared_agent: false,
  last_login_at: null,
  two_factor_auth_enabled: null,
  signature: null,
  details: null,
  notes: null,
  role_type: null,
  custom_role_id: null,
  moderator: false,
  ticket_restriction: "requested",
  only_private_comments: false,
  restricted_agent: true,
  suspended: false,
  default_group_id: null,
  report_csv: false,
  user_fields: {},
};

export const GROUP_DEFAULTS = { is_public: true, description: "", default: false, deleted: false };

export const ORGANIZATION_DEFAULTS = {
  shared_tickets: false,
  shared_comments: false,
  external_id: null,
  domain_names: [],
  details: null,
  notes: null,
  group_id: null,
  tags: [],
  organization_fields: {},
};

/** Each status has one default custom status. */
export function customStatusId(status: Ticket["status"]): number {
  return 1_100_000_000_010 + STATUSES.indexOf(status);
}

function urlOf(origin: string, resource: string, row: { id: unknown }): string {
  return `${origin}/api/v2/${resource}/${row.id}.json`;
}

export function showTicket(ticket: Ticket, origin = ""): Fields {
  return {
    url: urlOf(origin, "tickets", ticket),
    ...TICKET_DEFAULTS,
    ...ticket,
    raw_subject: ticket.subject,
    fields: ticket.custom_fields,
    custom_status_id: customStatusId(ticket.status),
    generated_timestamp: Date.parse(ticket.updated_at) / 1000,
  };
}

export function showUser(user: User, origin = ""): Fields {
  const staff =
    user.role === "end-user" ? {} : { ticket_restriction: null, restricted_agent: false, verified: true };
  return { url: urlOf(origin, "users", user), ...USER_DEFAULTS, ...staff, ...user };
}

export function showGroup(group: Named, origin = ""): Fields {
  return { url: urlOf(origin, "groups", group), ...GROUP_DEFAULTS, ...group };
}

export function showOrganization(organization: Named, origin = ""): Fields {
  return { url: urlOf(origin, "organizations", organization), ...ORGANIZATION_DEFAULTS, ...organization };
}

function htmlOf(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return escaped
    .split(/\n{2,}/)
    .map((paragraph) => `<p dir="auto">${paragraph.replaceAll("\n", "<br>")}</p>`)
    .join("");
}

/** A comment as an event of its audit. */
export function commentEvent(comment: Comment): Fields {
  const { id, author_id, body, html_body = htmlOf(body), audit_id } = comment;
  return {
    id,
    type: "Comment",
    author_id,
    body,
    html_body: `<div class="zd-comment" dir="auto">${html_body}</div>`,
    plain_body: body,
    public: comment.public,
    attachments: [],
    audit_id,
  };
}

export function showComment(comment: Comment): Fields {
  return {
    ...commentEvent(comment),
    via: VIA,
    created_at: comment.created_at,
    metadata: { system: {}, custom: {} },
  };
}
