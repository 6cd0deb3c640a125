// The account's own ticket fields, and what setting one does.
import { isAbsent } from "../../../rules/match/values.ts";
import { Refusal } from "../../../world/failure.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { accountOf } from "../account.ts";
import { type Row, tableOf } from "../rows.ts";
import { capitalized, distinct, type Id } from "../values.ts";
import type { CustomValue, Ticket } from "./tables.ts";

/** The id of the first of the fields that every account has. */
export const SYSTEM_FIELD_ID = 1_100_000_000_020;
export const SYSTEM_FIELDS = [
  "subject",
  "description",
  "status",
  "tickettype",
  "priority",
  "group",
  "assignee",
];

const ASSIGNEE_FIELD = {
  id: SYSTEM_FIELD_ID + SYSTEM_FIELDS.indexOf("assignee"),
  title: "Assignee",
  type: "assignee",
};

export const FIELD_TYPES = [
  "text",
  "textarea",
  "checkbox",
  "date",
  "integer",
  "decimal",
  "tagger",
  "multiselect",
] as const;

export interface TicketField extends Row {
  title: string;
  type: string;
  /** In order to solve a ticket. */
  required?: boolean;
  custom_field_options?: { name: string; value: string }[];
}

export const ticketFields = tableOf<TicketField>("ticket_fields");

function declared(tables: Tables): TicketField[] {
  return tables.count(ticketFields) === 0 ? [] : [...tables.scan(ticketFields, "id")];
}

export function customValue(ticket: Ticket, fieldId: Id): unknown {
  return ticket.custom_fields.find((field) => String(field.id) === String(fieldId))?.value ?? null;
}

/** As recorded, a ticket lists every field of the account, set or not. */
export function everyCustomField(tables: Tables, ticket: Ticket): CustomValue[] {
  const unset = declared(tables).filter((field) => !ticket.custom_fields.some(({ id }) => id === field.id));
  return [...ticket.custom_fields, ...unset.map(({ id }) => ({ id, value: null }))];
}

function chosen(value: unknown): string[] {
  return isAbsent(value) || value === "" ? [] : [value].flat().map(String);
}

/** Why the vendor would not keep this value. With no `ticket_fields` in the seed, any field may exist. */
function objection(tx: Tx, { id, value }: CustomValue): string | undefined {
  const field = tx.get(ticketFields, id);
  if (!field) return tx.count(ticketFields) > 0 ? "the account has no such field" : undefined;
  const options = field.custom_field_options?.map((option) => option.value);
  const stray = options && chosen(value).find((one) => !options.includes(one));
  return stray ? `"${stray}" is not the value of one of its options` : undefined;
}

/** Sets these fields and keeps the others. A drop-down's value is a tag as well, from memory. */
export function withCustomValues(tx: Tx, ticket: Ticket, sent: readonly CustomValue[] = []): Ticket {
  const values = new Map(ticket.custom_fields.map((field) => [field.id, field]));
  let { tags } = ticket;
  for (const { id, value = null } of sent) {
    const held = values.get(id)?.value ?? null;
    if (JSON.stringify(held) === JSON.stringify(value)) continue;
    const why = objection(tx, { id, value });
    if (why) {
      tx.warn(`the Zendesk ticket field ${id} was not set: ${why}`);
      continue;
    }
    values.set(id, { id, value });
    if (tx.get(ticketFields, id)?.custom_field_options)
      tags = distinct([...tags.filter((tag) => !chosen(held).includes(tag)), ...chosen(value)]);
  }
  return { ...ticket, tags, custom_fields: [...values.values()] };
}

/** Refuses the whole write, with a row for each field that is lacking. */
export function checkSolvable(tx: Tx, ticket: Ticket): void {
  const isLacking = ({ id, type, required }: TicketField): boolean =>
    Boolean(required) &&
    (type === "checkbox" ? !customValue(ticket, id) : chosen(customValue(ticket, id)).length === 0);
  const lacking: Pick<TicketField, "id" | "title" | "type">[] = declared(tx).filter(isLacking);
  if (ticket.assignee_id === null && accountOf(tx).solving_needs_assignee) lacking.unshift(ASSIGNEE_FIELD);
  const details = lacking.map(({ id, title, type }) => ({
    description: `${title}: is required when solving a ticket`,
    error: null,
    ticket_field_id: id,
    ticket_field_type: `Field${capitalized(type)}`,
  }));
  if (details[0])
    throw new Refusal({ reason: "invalid", field: "base", message: details[0].description, details });
}
