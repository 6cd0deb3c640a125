import type { Tables } from "../../../../world/state/table.ts";
import { arrayListing } from "../../wire/paging.ts";
import { paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { accountTimes, getAccount } from "../account/account.ts";
import { listOperation, lookupRoute } from "../common/operations.ts";
import { type FormatContext, formatRow, type Row } from "../common/rows.ts";
import { capitalize, derivedId } from "../common/values.ts";
import { PRIORITIES, STATUSES, TYPES } from "../tickets/tables.ts";
import { SYSTEM_FIELD_ID, SYSTEM_FIELDS, type TicketField, ticketFields } from "./custom-fields.ts";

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
    title: capitalize(type.replace("ticket", "")),
    position,
    removable: false,
    required: type === "assignee" && Boolean(getAccount(tables).solving_needs_assignee),
    system_field_options: OPTIONS[type]?.map((value) => ({ name: capitalize(value), value })),
    ...accountTimes(tables),
  }));
  return [...system, ...tables.scan(ticketFields, "id")];
}

function formatField(field: TicketField, context: FormatContext): Row {
  const defaults = { ...TICKET_FIELD_DEFAULTS, raw_title: field.title, title_in_portal: field.title };
  return {
    ...formatRow(context, "ticket_fields", defaults, field),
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

const list = listOperation("zendesk.ticket_field.list", {
  ...PROVENANCE,
  rows: (tx) => arrayListing(allFields(tx)),
});

export const ticketFieldRoutes = [
  route("GET /ticket_fields", list, { input: paged(), reply: pageReply("ticket_fields", formatField) }),
  lookupRoute(
    "ticket_field",
    (tx, id) => allFields(tx).find((row) => row.id === id),
    formatField,
    PROVENANCE,
  ),
];
