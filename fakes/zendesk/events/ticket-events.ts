// The fixed bodies that a webhook gets when it subscribes to a ticket's events.
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { ACCOUNT_ID } from "../account.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { customStatusId, TICKET_DEFAULTS } from "../tickets/shapes.ts";
import type { Update } from "./conditions.ts";

export const TYPE_PREFIX = "zen:event-type:";

const CHANGED: Record<string, string> = {
  status: "status_changed",
  priority: "priority_changed",
  subject: "subject_changed",
  tags: "tags_changed",
  assignee_id: "agent_assignment_changed",
  group_id: "group_assignment_changed",
};

export const TICKET_EVENTS = ["created", "comment_added", ...Object.values(CHANGED), "soft_deleted"].map(
  (name) => `ticket.${name}`,
);

/** As recorded, ids are text here, and a status is in capitals. */
function spelled(field: string, value: unknown): unknown {
  if (value === null || value === undefined) return null;
  if (["status", "priority", "type"].includes(field)) return String(value).toUpperCase();
  return /(^|_)id$|^custom_status$/.test(field) ? String(value) : value;
}

const DETAIL =
  "id subject description status priority type tags actor_id requester_id submitter_id assignee_id group_id organization_id brand_id form_id custom_status external_id is_public created_at updated_at";

export function eventBody(
  tx: Tx,
  { ticket, audit }: Update,
  type: string,
  event: Fields,
): Fields & { id: string } {
  const whole: Fields = {
    ...TICKET_DEFAULTS,
    ...ticket,
    actor_id: audit.author_id,
    custom_status: customStatusId(ticket.status),
  };
  whole.form_id = whole.ticket_form_id;
  const detail = Object.fromEntries(DETAIL.split(" ").map((field) => [field, spelled(field, whole[field])]));
  return {
    account_id: ACCOUNT_ID,
    id: tx.chance.uuid(),
    type: TYPE_PREFIX + type,
    subject: `zen:ticket:${ticket.id}`,
    time: new Date(tx.now).toISOString(),
    zendesk_event_version: "2022-11-06",
    detail: { ...detail, via: { channel: "web_service" } },
    event,
  };
}

/** Each type with its `event`. That a new ticket raises only `created` is not verified. */
export function eventsIn(tx: Tx, { audit, comment }: Update): [type: string, event: Fields][] {
  if (audit.creates) return [["ticket.created", {}]];
  const changed = Object.entries(audit.changes).flatMap(([field, { from, to }]): [string, Fields][] =>
    CHANGED[field]
      ? [[`ticket.${CHANGED[field]}`, { current: spelled(field, to), previous: spelled(field, from) }]]
      : [],
  );
  if (!comment) return changed;
  const writer = tx.get(users, comment.author_id);
  const author = { id: String(comment.author_id), is_staff: isStaff(writer), name: writer?.name };
  const added = { id: String(comment.id), body: comment.body, is_public: comment.public, author };
  return [["ticket.comment_added", { comment: added }], ...changed];
}
