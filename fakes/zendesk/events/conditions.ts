// A trigger's conditions: a view's, and those about the update itself. The names are the vendor's, from memory.
import { z } from "zod";
import type { Tables } from "../../../world/table.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { hasWords } from "../search/query.ts";
import type { Audit, Comment, Ticket } from "../tickets/tables.ts";
import { holds, condition as ofTicket } from "../views/conditions.ts";

/** One write to one ticket. */
export interface Update {
  ticket: Ticket;
  audit: Audit;
  comment?: Comment;
}

const either = z.enum(["is", "is_not"]).default("is");
const CHANGES = [
  "changed",
  "not_changed",
  "value",
  "not_value",
  "value_previous",
  "not_value_previous",
] as const;

const condition = z.union([
  z.strictObject({ field: z.literal("update_type"), operator: either, value: z.enum(["Create", "Change"]) }),
  z.strictObject({
    field: z.literal("comment_is_public"),
    operator: either,
    value: z.preprocess(
      (value) => String(value),
      z.enum(["true", "false", "not_relevant", "requester_can_see_comment"]),
    ),
  }),
  z.strictObject({ field: z.literal("role"), operator: either, value: z.coerce.string() }),
  z.strictObject({
    field: z.literal("comment_includes_word"),
    operator: z.enum(["includes", "not_includes", "is", "is_not"]).default("includes"),
    value: z.string(),
  }),
  z.strictObject({
    field: z.enum([
      "status",
      "priority",
      "type",
      "assignee_id",
      "requester_id",
      "group_id",
      "organization_id",
    ]),
    operator: z.enum(CHANGES),
    value: z.coerce.string().nullable().default(null),
  }),
  ofTicket,
]);
type Condition = z.output<typeof condition>;

export const triggerConditions = z.strictObject({
  all: z.array(condition).default([]),
  any: z.array(condition).default([]),
});
export type TriggerConditions = z.output<typeof triggerConditions>;

function isSo(
  tables: Tables,
  { ticket, audit, comment }: Update,
  { field, operator, value }: Condition,
): boolean {
  const text = value ?? "";
  if (field === "update_type") return (text === "Create") === Boolean(audit.creates);
  if (field === "comment_is_public")
    return comment !== undefined && (text === "not_relevant" || comment.public === (text !== "false"));
  if (field === "role") {
    const role = isStaff(tables.get(users, audit.author_id)) ? "agent" : "end_user";
    return [
      role,
      String(audit.author_id),
      ...(audit.author_id === ticket.requester_id ? ["requester_id"] : []),
    ].includes(text);
  }
  if (field === "comment_includes_word")
    return (operator.startsWith("is") ? [text] : text.split(/\s+/)).some((words) =>
      hasWords(comment?.body, words),
    );
  const change = audit.changes[field];
  if (operator.endsWith("changed")) return change !== undefined;
  return (
    change !== undefined && String((operator.endsWith("previous") ? change.from : change.to) ?? "") === text
  );
}

export function fires(tables: Tables, update: Update, { all, any }: TriggerConditions): boolean {
  const fits = (one: Condition): boolean => {
    const { data } = ofTicket.safeParse(one);
    if (data) return holds(tables, update.ticket, data);
    return isSo(tables, update, one) !== /^not_|_not$/.test(one.operator);
  };
  return all.every(fits) && (any.length === 0 || any.some(fits));
}
