// Audits are formatted here as Zendesk sends them.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { FormatContext } from "../common/rows.ts";
import { commentEvent, VIA } from "../tickets/format.ts";
import { type Audit, type CustomValue, comments } from "../tickets/tables.ts";

/** An event's id is derived from its audit's, which leaves room for this many events. */
const MAX_EVENTS_PER_AUDIT = 90;

/** As recorded, an audit gives ids as text. */
function stringifyIds(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(stringifyIds);
  return typeof value === "number" ? String(value) : value;
}

/** An audit names a changed custom field by its id. */
function fieldChanges({ changes: { custom_fields, ...plain } }: Audit): [string, unknown, unknown][] {
  const [before = [], after = []] = [custom_fields?.from, custom_fields?.to] as (CustomValue[] | undefined)[];
  const custom = after.map(({ id, value }): [string, unknown, unknown] => [
    String(id),
    before.find((field) => field.id === id)?.value ?? null,
    value ?? null,
  ]);
  return [
    ...Object.entries(plain).map(([field, { from, to }]): [string, unknown, unknown] => [field, from, to]),
    ...custom.filter(([, from, to]) => !isDeepStrictEqual(from, to)),
  ];
}

/** As recorded, the comment comes first. */
export function formatAuditEvents(audit: Audit, context: FormatContext): Fields[] {
  const comment = context.tables.get(comments, audit.comment_position ?? "");
  const changes = fieldChanges(audit).map(([field_name, from, to]) => ({
    ...(audit.creates ? { type: "Create" } : { type: "Change", previous_value: stringifyIds(from) }),
    field_name,
    value: stringifyIds(to),
  }));
  const others = [...changes, ...(audit.events ?? [])].map((event, index) => ({
    id: audit.id * MAX_EVENTS_PER_AUDIT + index,
    ...event,
  }));
  return [...(comment ? [commentEvent(comment, context)] : []), ...others];
}

export function formatAudit(audit: Audit, context: FormatContext): Fields {
  const { id, ticket_id, created_at, author_id, metadata = {}, via = VIA } = audit;
  const events = formatAuditEvents(audit, context);
  return { id, ticket_id, created_at, author_id, metadata: { system: {}, custom: metadata }, via, events };
}
