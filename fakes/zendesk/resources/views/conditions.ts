// A view's conditions choose its tickets. The names are Zendesk's, from memory.
import { z } from "zod";
import type { Tables } from "../../../../world/state/table.ts";
import { BRAND_ID, getAccount } from "../account/account.ts";
import { CHOICES, validateChoice } from "../macros/table.ts";
import { groupsOf } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { hasWords } from "../search/query.ts";
import { customValue, selectedValues } from "../ticket-fields/custom-fields.ts";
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
export type Conditions<Item = Condition> = Record<"all" | "any", Item[]>;

/** Gives the ticket's values in a field: none, one, or several tags or options. */
function fieldValues(ticket: Ticket, field: string): string[] {
  const value = field.startsWith("custom_fields_")
    ? customValue(ticket, field.slice("custom_fields_".length))
    : ticket[field.replace(/^current_|_includes_word$/, "")];
  return selectedValues(value ?? (field === "brand_id" ? BRAND_ID : null));
}

function resolveValue(tables: Tables, value: string): string[] {
  const me = getAccount(tables).agent_user_id;
  if (value === "current_groups")
    return groupsOf(tables, tables.get(users, me)).map((group) => String(group.id));
  return [value === "current_user" ? String(me) : value];
}

export function matchesCondition(tables: Tables, ticket: Ticket, condition: Condition): boolean {
  const { field, operator, value } = condition;
  const actual = fieldValues(ticket, field);
  const text = value ?? "";
  const has = (wanted: string): boolean =>
    field.endsWith("_word") ? hasWords(actual[0], wanted) : actual.includes(wanted);
  const rank = (choice: string): number => CHOICES[field]?.indexOf(choice) ?? Number(choice);
  switch (operator) {
    case "is":
    case "is_not":
      return (text ? resolveValue(tables, text).some(has) : actual.length === 0) === (operator === "is");
    case "includes":
    case "not_includes":
      return text.split(/\s+/).some(has) === (operator === "includes");
    case "present":
    case "not_present":
      return actual.length > 0 === (operator === "present");
    case "less_than":
      return actual.some((item) => rank(item) < rank(text));
    case "greater_than":
      return actual.some((item) => rank(item) > rank(text));
  }
}

/** Tells whether every condition in `all` holds, and one of those in `any`, if it has some. */
export function allAndAny<Item>({ all, any }: Conditions<Item>, holds: (item: Item) => boolean): boolean {
  return all.every(holds) && (any.length === 0 || any.some(holds));
}
