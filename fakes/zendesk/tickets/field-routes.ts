import type { Tables } from "../../../world/state/table.ts";
import { accountOf, accountTimes } from "../account.ts";
import { findOperation, listOperation } from "../lookups.ts";
import { listed } from "../paging.ts";
import { type Row, type Site, shown } from "../rows.ts";
import { capitalized, derivedId } from "../values.ts";
import { oneReply, paged, pageReply } from "../wire/pages.ts";
import { route } from "../wire/route.ts";
import { SYSTEM_FIELD_ID, SYSTEM_FIELDS, type TicketField, ticketFields } from "./custom-fields.ts";
import { PRIORITIES, STATUSES, TYPES } from "./tables.ts";

export const TICKET_FIELD_DEFAULTS = {
  description: "",
  position: 9999,
  active: true,
  required: false,
  collapsed_for_agents: false,
  regexp_for_validation: null,
  visible_in_portal: false,
  editable_in_portal: false,
  required_in_portal: false,
  tag: null,
  removable: true,
  agent_description: null,
};

const OPTIONS: Record<string, readonly string[]> = {
  status: STATUSES.slice(1, -1),
  tickettype: TYPES,
  priority: PRIORITIES,
};

function allFields(tables: Tables): TicketField[] {
  const system = SYSTEM_FIELDS.map((type, position) => ({
    id: SYSTEM_FIELD_ID + position,
    type,
    title: capitalized(type.replace("ticket", "")),
    position,
    removable: false,
    required: type === "assignee" && Boolean(accountOf(tables).solving_needs_assignee),
    system_field_options: OPTIONS[type]?.map((value) => ({ name: capitalized(value), value })),
    ...accountTimes(tables),
  }));
  return [...system, ...tables.scan(ticketFields, "id")];
}

function showField(field: TicketField, site: Site): Row {
  const defaults = { ...TICKET_FIELD_DEFAULTS, raw_title: field.title, title_in_portal: field.title };
  return {
    ...shown(site, "ticket_fields", defaults, field),
    custom_field_options: field.custom_field_options?.map((option) => ({
      id: derivedId("option", field.id, option.value),
      ...option,
      raw_name: option.name,
      default: false,
    })),
  };
}

const PROVENANCE = {
  source: "specification",
  unverified: ["The fields of a definition are from memory"],
} as const;

const list = listOperation("ticket_field", PROVENANCE, (tx) => listed(allFields(tx)));
const get = findOperation("ticket_field", PROVENANCE, (tx, key) =>
  allFields(tx).find(({ id }) => id === key),
);

export const ticketFieldRoutes = [
  route("GET /ticket_fields", list, { input: paged(), reply: pageReply("ticket_fields", showField) }),
  route("GET /ticket_fields/:ticket_field_id", get, { reply: oneReply("ticket_field", showField) }),
];
