// How a write changes a user, and the effects that it has. Each refuses before it writes anything.
import { z } from "zod";
import { defineEffect } from "../../../world/effect.ts";
import type { Tx } from "../../../world/transaction.ts";
import { changesBetween, changesSchema } from "../../shared/changes.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import { touched } from "../rows.ts";
import { anyFields, flag, id, stamp, tags } from "../values.ts";
import { recordInvalid } from "../wire/errors.ts";
import { addUser, checkEmail, userByEmail, userByExternalId, userName } from "./directory.ts";
import { keyByKey, overlaid } from "./revisions.ts";
import { userDefaults } from "./shapes.ts";
import { isActive, organizations, otherEmails, ROLES, type User, users } from "./tables.ts";

const text = z.string().nullable();

const storedFields = {
  name: z.string(),
  email: text,
  phone: text,
  role: z.enum(ROLES),
  external_id: z.coerce.string().nullable(),
  organization_id: id.nullable(),
  tags,
  notes: text,
  details: text,
  alias: text,
  signature: text,
  time_zone: z.string(),
  locale: z.string(),
  locale_id: id,
  verified: flag,
  suspended: flag,
  moderator: flag,
  only_private_comments: flag,
  shared_phone_number: flag.nullable(),
  ticket_restriction: text,
  default_group_id: id.nullable(),
  custom_role_id: id.nullable(),
  user_fields: anyFields,
};

export const userWrite = z.object(storedFields).partial();
export type UserWrite = z.output<typeof userWrite>;

// A user's record is where contact details belong, and no other customer sees it. So all three are internal.
export const userCreated = defineEffect({
  kind: "zendesk.user.create",
  data: userWrite.extend({ user_id: id }),
  generated: ["user_id"],
  internal: true,
});

export const userUpdated = defineEffect({
  kind: "zendesk.user.update",
  data: z.object({
    user_id: id,
    changes: changesSchema({ ...storedFields, other_emails: z.array(z.string()) }),
  }),
  internal: true,
  revises: ({ user_id, changes }) => ({
    record: userName(user_id),
    changes: keyByKey(changes, "user_fields"),
  }),
});

export const userDeleted = defineEffect({
  kind: "zendesk.user.delete",
  data: z.object({ user_id: id }),
  internal: true,
});

function check(tx: Tx, write: UserWrite, self?: User): void {
  const { name = self?.name, email, external_id, organization_id } = write;
  if (!name?.trim()) throw recordInvalid("name", "Name: is too short (minimum one character)", "BlankValue");
  const isAnother = (user: User | undefined): boolean => user !== undefined && user.id !== self?.id;
  if (email) checkEmail("email", email);
  if (email && isAnother(userByEmail(tx, email)))
    throw recordInvalid("email", `Email: ${email} is already being used by another user`, "DuplicateValue");
  if (external_id && isAnother(userByExternalId(tx, external_id)))
    throw recordInvalid("external_id", "External: has already been taken", "DuplicateValue");
  if (organization_id && organization_id !== self?.organization_id && !tx.get(organizations, organization_id))
    throw recordInvalid("organization_id", "Organization: is invalid");
}

export function createUser(tx: Tx, write: UserWrite): User {
  check(tx, write);
  const user = addUser(tx, withoutUndefined(write));
  tx.emit(userCreated, { ...withoutUndefined(write), user_id: user.id, email: user.email, role: user.role });
  return user;
}

function otherEmailsOf(tx: Tx, user: User): string[] {
  return [...tx.scan(otherEmails, "user", { prefix: [String(user.id)] })].map(({ email }) => email);
}

export function updateUser(tx: Tx, user: User, write: UserWrite): User {
  if (!isActive(user)) throw recordInvalid("base", "A deleted user cannot be updated");
  check(tx, write, user);
  // As specified, an update adds an email beside the one that the user has, and does not replace it.
  const next = overlaid(user, { ...write, email: user.email ?? write.email }, "user_fields");
  const defaults = userDefaults(user);
  const changes = changesBetween<User>(
    { ...defaults, ...user },
    { ...defaults, ...next },
    Object.keys(storedFields),
  );
  if (user.email && write.email && !userByEmail(tx, write.email)) {
    const from = otherEmailsOf(tx, user);
    changes.other_emails = { from, to: [...from, write.email] };
    tx.put(otherEmails, { email: write.email, user_id: user.id, created_at: stamp(tx.now) });
  }
  if (Object.keys(changes).length === 0) return user;
  tx.emit(userUpdated, { user_id: user.id, changes });
  return tx.put(users, touched(tx, next));
}

export function deleteUser(tx: Tx, user: User): User {
  if (!isActive(user)) return user;
  for (const email of otherEmailsOf(tx, user)) tx.delete(otherEmails, email.toLowerCase());
  tx.emit(userDeleted, { user_id: user.id });
  return tx.put(users, touched(tx, { ...user, active: false }));
}
