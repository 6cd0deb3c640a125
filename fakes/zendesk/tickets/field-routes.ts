// Reading the definitions of ticket fields.
import { z } from "zod";
import type { Tables } from "../../../world/state/table.ts";
import { defineOperation } from "../../contract/operation.ts";
import { accountOf, accountTimes } from "../account.ts";
import { listed, pageOf, pagingFields } from "../paging.ts";
import { type Row, type Site, shown } from "../rows.ts";
import { derivedId, id } from "../values.ts";
import { found } from "../wire/errors.ts";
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

function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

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
  const { title } = field;
  return {
    ...shown(
      site,
      "ticket_fields",
      { ...TICKET_FIELD_DEFAULTS, raw_title: title, title_in_portal: title },
      field,
    ),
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

const list = defineOperation({
  id: "zendesk.ticket_field.list",
  writes: false,
  ...PROVENANCE,
  input: z.object(pagingFields),
  run: (tx, paging) => pageOf(tx, listed(allFields(tx)), paging),
});

const get = defineOperation({
  id: "zendesk.ticket_field.get",
  writes: false,
  target: ["ticket_field_id"],
  ...PROVENANCE,
  input: z.object({ ticket_field_id: id }),
  run: (tx, { ticket_field_id }) => found(allFields(tx).find((field) => field.id === ticket_field_id)),
});

export const ticketFieldRoutes = [
  route("GET /ticket_fields", list, { input: paged(), reply: pageReply("ticket_fields", showField) }),
  route("GET /ticket_fields/:ticket_field_id", get, { reply: oneReply("ticket_field", showField) }),
];
