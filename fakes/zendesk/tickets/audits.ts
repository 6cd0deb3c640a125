// Audits as the vendor sends them.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Site } from "../rows.ts";
import { commentEvent, VIA } from "./shapes.ts";
import { type Audit, type CustomValue, comments } from "./tables.ts";

/** An event's id is made from its audit's, with room for this many. */
const EVENTS_AN_AUDIT = 90;

/** As recorded, an audit gives ids as text. */
function asText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asText);
  return typeof value === "number" ? String(value) : value;
}

/** A custom field changes under its id. */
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
export function eventsOf(audit: Audit, site: Site): Fields[] {
  const comment = site.tables.get(comments, audit.comment_position ?? "");
  const changes = fieldChanges(audit).map(([field_name, from, to]) => ({
    ...(audit.creates ? { type: "Create" } : { type: "Change", previous_value: asText(from) }),
    field_name,
    value: asText(to),
  }));
  const others = [...changes, ...(audit.events ?? [])].map((event, index) => ({
    id: audit.id * EVENTS_AN_AUDIT + index,
    ...event,
  }));
  return [...(comment ? [commentEvent(comment, site)] : []), ...others];
}

export function showAudit(audit: Audit, site: Site): Fields {
  const { id, ticket_id, created_at, author_id, metadata = {}, via = VIA } = audit;
  const events = eventsOf(audit, site);
  return { id, ticket_id, created_at, author_id, metadata: { system: {}, custom: metadata }, via, events };
}
