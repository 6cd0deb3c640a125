// What a ticket write may hold, and the effects that it can have.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import { changesSchema } from "../changes.ts";
import { type Id, id, PRIORITIES, STATUSES, TYPES } from "./tables.ts";

/** Forms and some SDKs send booleans as text. */
export const flag = z.union([z.boolean(), z.stringbool()]);

/** Lower-cased, split at spaces and without repeats. This is from memory, not verified. */
export const tags = z.union([z.array(z.coerce.string()), z.string()]).transform((value) => {
  const words = [value].flat().flatMap((tag) => tag.toLowerCase().split(/[\s,]+/));
  return [...new Set(words.filter(Boolean))];
});

/** The fields that are stored as they are sent, and reported in an update's `changes`. */
export const storedFields = {
  subject: z.string().nullable(),
  status: z.enum(STATUSES),
  priority: z.enum(PRIORITIES).nullable(),
  type: z.enum(TYPES).nullable(),
  tags,
  requester_id: id,
  assignee_id: id.nullable(),
  group_id: id.nullable(),
  organization_id: id.nullable(),
  external_id: z.coerce.string().nullable(),
  due_at: z.string().nullable(),
  problem_id: id.nullable(),
  brand_id: id.nullable(),
  ticket_form_id: id.nullable(),
  recipient: z.string().nullable(),
  custom_fields: z.array(z.object({ id, value: z.unknown().optional() })),
};

export const commentInput = z.object({
  body: z.string().nullish(),
  html_body: z.string().nullish(),
  public: flag.nullish(),
  author_id: id.nullish(),
});

export const writableFields = {
  ...z.object(storedFields).partial().shape,
  comment: z
    .preprocess((value) => (typeof value === "string" ? { body: value } : value), commentInput)
    .optional(),
  requester: z.union([z.object({ name: z.string().nullish(), email: z.string().nullish() }), id]).optional(),
  assignee_email: z.string().optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
};

export const safeUpdateFields = { safe_update: flag.optional(), updated_stamp: z.string().optional() };

export const updateFields = {
  ...writableFields,
  ...safeUpdateFields,
  add_tags: tags.optional(),
  remove_tags: tags.optional(),
};
export type TicketWrite = z.output<z.ZodObject<typeof updateFields>>;

export function ticketName(ticketId: Id): string {
  return `Zendesk ticket ${ticketId}`;
}

const content = { body: z.string(), html_body: z.string().optional(), public: z.boolean() };

const commented = {
  data: z.object({ ticket_id: id, ...content, comment_id: id }),
  generated: ["comment_id"],
  says: (data: { body: string }) => data.body,
};

export const replied = defineEffect({
  ...commented,
  kind: "zendesk.ticket.reply",
  answers: (data) => [ticketName(data.ticket_id)],
});

export const noted = defineEffect({ ...commented, kind: "zendesk.ticket.note", internal: true });

export const updated = defineEffect({
  kind: "zendesk.ticket.update",
  data: z.object({ ticket_id: id, changes: changesSchema(storedFields), status: storedFields.status, tags }),
  exempt: ["changes.*.from*", "changes.recipient.*", "tags.*"],
  revises({ ticket_id, changes }) {
    // Assigning a new ticket opens it by itself, which is nobody's choice of status.
    const { status, ...chosen } = changes;
    const isAutomatic = changes.assignee_id !== undefined && status?.from === "new" && status.to === "open";
    return { record: ticketName(ticket_id), changes: isAutomatic ? chosen : changes };
  },
});

export const created = defineEffect({
  kind: "zendesk.ticket.create",
  data: z.object({
    ticket_id: id,
    subject: storedFields.subject,
    ...content,
    requester_email: z.string().nullable(),
    tags,
    priority: storedFields.priority,
    external_id: storedFields.external_id,
  }),
  generated: ["ticket_id"],
  // A private first comment is an internal note.
  exempt: (data) => ["requester_email", ...(data.public === false ? ["body", "html_body"] : [])],
  says: (data) => data.body,
});
