// A webhook that subscribes to ticket events gets these fixed bodies.
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { ACCOUNT_ID } from "../resources/account/account.ts";
import { isStaff } from "../resources/people/directory.ts";
import { users } from "../resources/people/tables.ts";
import { customStatusId, TICKET_DEFAULTS } from "../resources/tickets/format.ts";
import type { Update } from "../resources/triggers/conditions.ts";

export const TYPE_PREFIX = "zen:event-type:";

const CHANGE_EVENTS: Record<string, string> = {
  status: "ticket.status_changed",
  priority: "ticket.priority_changed",
  subject: "ticket.subject_changed",
  tags: "ticket.tags_changed",
  assignee_id: "ticket.agent_assignment_changed",
  group_id: "ticket.group_assignment_changed",
};

export const TICKET_EVENTS = [
  "ticket.created",
  "ticket.comment_added",
  ...Object.values(CHANGE_EVENTS),
  "ticket.soft_deleted",
];

/** As recorded, an event gives ids as text, and a status in capitals. */
function formatValue(field: string, value: unknown): unknown {
  if (value === null || value === undefined) return null;
  if (["status", "priority", "type"].includes(field)) return String(value).toUpperCase();
  return /(^|_)id$|^custom_status$/.test(field) ? String(value) : value;
}

const DETAIL_FIELDS =
  "id subject description status priority type tags actor_id requester_id submitter_id assignee_id group_id organization_id brand_id form_id custom_status external_id is_public created_at updated_at";

export function formatEventBody(
  tx: Tx,
  { ticket, audit }: Update,
  type: string,
  event: Fields,
): Fields & { id: string } {
  const values: Fields = {
    ...TICKET_DEFAULTS,
    ...ticket,
    actor_id: audit.author_id,
    custom_status: customStatusId(ticket.status),
  };
  values.form_id = values.ticket_form_id;
  const detail = Object.fromEntries(
    DETAIL_FIELDS.split(" ").map((field) => [field, formatValue(field, values[field])]),
  );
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

/** Lists the events that an update raises. That a new ticket raises only `created` is not verified. */
export function listEvents(tx: Tx, { audit, comment }: Update): [type: string, event: Fields][] {
  if (audit.creates) return [["ticket.created", {}]];
  const changed = Object.entries(audit.changes).flatMap(([field, { from, to }]): [string, Fields][] => {
    const event = { current: formatValue(field, to), previous: formatValue(field, from) };
    return CHANGE_EVENTS[field] ? [[CHANGE_EVENTS[field], event]] : [];
  });
  if (!comment) return changed;
  const writer = tx.get(users, comment.author_id);
  const author = { id: String(comment.author_id), is_staff: isStaff(writer), name: writer?.name };
  const added = { id: String(comment.id), body: comment.body, is_public: comment.public, author };
  return [["ticket.comment_added", { comment: added }], ...changed];
}
