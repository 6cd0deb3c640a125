// A trigger's conditions: a view's, and those about the update itself. The names are the vendor's, from memory.
import { z } from "zod";
import type { Tables } from "../../../world/state/table.ts";
import { isStaff } from "../people/directory.ts";
import { users } from "../people/tables.ts";
import { hasWords } from "../search/query.ts";
import type { Audit, Comment, Ticket } from "../tickets/tables.ts";
import { holds, ticketCondition } from "../views/conditions.ts";

/** One write to one ticket. */
export interface Update {
  ticket: Ticket;
  audit: Audit;
  comment?: Comment;
}

const EITHER = ["is", "is_not"];
const CHANGES = ["changed", "not_changed", "value", "not_value", "value_previous", "not_value_previous"];
const CHANGING = /^(status|priority|type|(assignee|requester|group|organization)_id)$/;

const OF_UPDATE = new Map<string, { operators: string[]; values?: string[] }>([
  ["update_type", { operators: EITHER, values: ["Create", "Change"] }],
  [
    "comment_is_public",
    { operators: EITHER, values: ["true", "false", "not_relevant", "requester_can_see_comment"] },
  ],
  ["role", { operators: EITHER }],
  ["comment_includes_word", { operators: [...EITHER, "includes", "not_includes"] }],
]);

const condition = z
  .strictObject({
    field: z.string(),
    operator: z.string().default("is"),
    value: z.string().nullable().default(null),
  })
  .superRefine((given, context) => {
    const refuse = (key: PropertyKey, message: string): void =>
      context.addIssue({ code: "custom", path: [key], message });
    const known = OF_UPDATE.get(given.field);
    if (known && !known.operators.includes(given.operator))
      refuse("operator", `expected ${known.operators.join(" or ")}`);
    if (known?.values && !known.values.includes(given.value ?? ""))
      refuse("value", `expected ${known.values.join(" or ")}`);
    if (known || (CHANGING.test(given.field) && CHANGES.includes(given.operator))) return;
    for (const { path, message } of ticketCondition.safeParse(given).error?.issues ?? []) {
      const [key = "field"] = path;
      refuse(key, key === "field" ? `${message}; or else ${[...OF_UPDATE.keys()].join(", ")}` : message);
    }
  });
type Condition = z.output<typeof condition>;

export const triggerConditions = z.strictObject({
  all: z.array(condition).default([]),
  any: z.array(condition).default([]),
});
type TriggerConditions = z.output<typeof triggerConditions>;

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
    if (text === "requester_id" && audit.author_id === ticket.requester_id) return true;
    return text === role || text === String(audit.author_id);
  }
  if (field === "comment_includes_word") {
    const phrases = operator.startsWith("is") ? [text] : text.split(/\s+/);
    return phrases.some((phrase) => hasWords(comment?.body, phrase));
  }
  const change = audit.changes[field];
  if (!change || operator.endsWith("changed")) return change !== undefined;
  return String((operator.endsWith("previous") ? change.from : change.to) ?? "") === text;
}

export function fires(tables: Tables, update: Update, { all, any }: TriggerConditions): boolean {
  const fits = (one: Condition): boolean => {
    const { data } = ticketCondition.safeParse(one);
    if (data) return holds(tables, update.ticket, data);
    return isSo(tables, update, one) !== /^not_|_not$/.test(one.operator);
  };
  return all.every(fits) && (any.length === 0 || any.some(fits));
}
