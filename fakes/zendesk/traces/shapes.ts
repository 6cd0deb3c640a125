// These schemas pick out the parts of Zendesk's records that go into a seed.
import { z } from "zod";
import { maybe, maybeText } from "../../contract/traces.ts";
import { id } from "../resources/common/values.ts";
import { ROLES } from "../resources/people/tables.ts";
import { storedFields } from "../resources/tickets/fields.ts";
import { PRIORITIES, STATUSES, TYPES } from "../resources/tickets/tables.ts";

/** Accepts any letter case, because events give these values in capitals. */
function anyCaseEnum(options: readonly [string, ...string[]]): z.ZodType<string | undefined> {
  return maybe(z.string().toLowerCase().pipe(z.enum(options)));
}

export const ticket = z
  .object({
    id,
    subject: maybeText,
    description: maybeText,
    status: anyCaseEnum(STATUSES),
    priority: anyCaseEnum(PRIORITIES),
    type: anyCaseEnum(TYPES),
    tags: maybe(z.array(z.string()).min(1)),
    requester_id: maybe(id),
    assignee_id: maybe(id),
    group_id: maybe(id),
    external_id: maybeText,
    custom_fields: maybe(storedFields.custom_fields.min(1)),
  })
  // An event has a subject too, such as "zen:ticket:1".
  .refine(({ subject, status }) => (subject ?? status) !== undefined && !subject?.startsWith("zen:"));

export const comment = z.object({
  id: maybe(id),
  body: z.string().min(1),
  public: maybe(z.boolean()),
  author_id: maybe(id),
  is_public: maybe(z.boolean()),
  author: maybe(z.object({ is_staff: maybe(z.boolean()) })),
});

export const user = z
  .object({
    id,
    name: maybeText,
    email: maybeText,
    phone: maybeText,
    role: maybe(z.enum(ROLES)),
    external_id: maybeText,
  })
  .refine(({ email, role }) => (email ?? role) !== undefined);

export const named = z.object({ id, name: z.string() });
