// Which tickets a view holds. The names are the vendor's, from memory.
import { z } from "zod";
import { isAbsent } from "../../../rules/match/values.ts";
import type { Tables } from "../../../world/state/table.ts";
import { accountOf, BRAND_ID } from "../account.ts";
import { CHOICES, validateChoice } from "../macros/table.ts";
import { groupsOf } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { hasWords } from "../search/query.ts";
import { customValue } from "../tickets/custom-fields.ts";
import type { Ticket } from "../tickets/tables.ts";

const FIELDS =
  /^(status|priority|type|(assignee|requester|group|organization|brand)_id|current_tags|(subject|description)_includes_word|custom_fields_\w+)$/;
const OPERATORS = [
  "is",
  "is_not",
  "less_than",
  "greater_than",
  "includes",
  "not_includes",
  "present",
  "not_present",
] as const;

export const ticketCondition = z
  .strictObject({
    field: z
      .string()
      .regex(
        FIELDS,
        "expected status, priority, type, assignee_id, requester_id, group_id, organization_id, brand_id, current_tags, subject_includes_word, description_includes_word or custom_fields_ID",
      ),
    operator: z.enum(OPERATORS).default("is"),
    value: z.string().nullable().default(null),
  })
  .superRefine(({ field, value }, context) => {
    if (value) validateChoice(field, value, context);
  });
type Condition = z.output<typeof ticketCondition>;

export const conditions = z.strictObject({
  all: z.array(ticketCondition).default([]),
  any: z.array(ticketCondition).default([]),
});
export type Conditions = z.output<typeof conditions>;

/** What the ticket has in that field: nothing, one value, or several tags or options. */
function heldIn(ticket: Ticket, field: string): string[] {
  const value = field.startsWith("custom_fields_")
    ? customValue(ticket, field.slice("custom_fields_".length))
    : ticket[field.replace(/^current_|_includes_word$/, "")];
  const held = value ?? (field === "brand_id" ? BRAND_ID : null);
  return isAbsent(held) || held === "" ? [] : [held].flat().map(String);
}

function meantBy(tables: Tables, value: string): string[] {
  const me = accountOf(tables).agent_user_id;
  if (value === "current_groups")
    return groupsOf(tables, tables.get(users, me)).map((group) => String(group.id));
  return [value === "current_user" ? String(me) : value];
}

export function holds(tables: Tables, ticket: Ticket, { field, operator, value }: Condition): boolean {
  const held = heldIn(ticket, field);
  const text = value ?? "";
  const has = (one: string): boolean =>
    field.endsWith("_word") ? hasWords(held[0], one) : held.includes(one);
  const rank = (one: string): number => CHOICES[field]?.indexOf(one) ?? Number(one);
  switch (operator) {
    case "is":
    case "is_not":
      return (text === "" ? held.length === 0 : meantBy(tables, text).some(has)) === (operator === "is");
    case "includes":
    case "not_includes":
      return text.split(/\s+/).some(has) === (operator === "includes");
    case "present":
    case "not_present":
      return held.length > 0 === (operator === "present");
    default:
      return held.some((one) => (operator === "less_than" ? rank(one) < rank(text) : rank(one) > rank(text)));
  }
}

export function meets(tables: Tables, ticket: Ticket, { all, any }: Conditions): boolean {
  const fits = (one: Condition): boolean => holds(tables, ticket, one);
  return all.every(fits) && (any.length === 0 || any.some(fits));
}
