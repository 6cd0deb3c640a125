// Finding people, and adding those who are new.
import { first, type Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { nameFromEmail } from "../../shared/seeding.ts";
import { accountOf } from "../account.ts";
import { marked, timesNow } from "../rows.ts";
import { flag, type Id, id, longId } from "../values.ts";
import { forbidden, recordInvalid } from "../wire/errors.ts";
import { folded, type Group, groups, isActive, otherEmails, type User, users } from "./tables.ts";

const COLLEAGUE = { name: "Sam Colleague", email: "colleague@example.com", role: "agent" } as const;

export function userName(userId: Id): string {
  return `Zendesk user ${userId}`;
}

export function organizationName(organizationId: Id): string {
  return `Zendesk organization ${organizationId}`;
}

export function blankUser(tx: Tx, fields: Partial<User>): User {
  const { email = null, name = email ? nameFromEmail(email) : "Customer" } = fields;
  return {
    phone: null,
    role: "end-user",
    ...timesNow(tx),
    ...fields,
    id: fields.id ?? longId(tx),
    name,
    email,
  };
}

export function addUser(tx: Tx, fields: Partial<User>): User {
  return tx.put(users, marked(tx, blankUser(tx, fields)));
}

export function userByEmail(tables: Tables, email: string): User | undefined {
  const other = tables.get(otherEmails, folded(email));
  return other
    ? tables.get(users, other.user_id)
    : first(tables.scan(users, "email", { prefix: [folded(email)] }));
}

export function userByExternalId(tables: Tables, externalId: string): User | undefined {
  return first(tables.scan(users, "external_id", { prefix: [folded(externalId)] }));
}

export function isStaff(user: User | undefined): user is User & { role: "agent" | "admin" } {
  return user !== undefined && user.role !== "end-user" && isActive(user);
}

export function checkEmail(field: string, email: string): void {
  if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(email))
    throw recordInvalid(field, `Email: ${email} is not properly formatted`);
}

export function isMember(group: Group, user: User): boolean {
  return isStaff(user) && (group.members?.includes(user.id) ?? true);
}

export function groupsOf(tables: Tables, user: User | undefined): Group[] {
  return isStaff(user) ? [...tables.scan(groups, "id")].filter((group) => isMember(group, user)) : [];
}

/** Who a write is from: the API's own user, or a human colleague when a turn performs it. */
export function actorId(tx: Tx): Id {
  if (tx.by !== "person") return accountOf(tx).agent_user_id;
  return (userByEmail(tx, COLLEAGUE.email) ?? addUser(tx, COLLEAGUE)).id;
}

/** The input of an operation that customers may use too. */
export const callerFields = { on_behalf_of: id.optional(), anonymous: flag.optional() };

/** The user that such an operation acts as. `on_behalf_of` is an id or an email. */
export function actingUser(tx: Tx, { on_behalf_of }: { on_behalf_of?: Id }): User {
  const who = on_behalf_of ?? actorId(tx);
  const user = tx.get(users, who) ?? userByEmail(tx, String(who));
  if (!user || !isActive(user)) throw forbidden();
  return user;
}

/** The users that a ticket write names for the first time. They are added only once nothing can refuse it. */
export class Newcomers {
  private readonly waiting: User[] = [];

  constructor(private readonly tx: Tx) {}

  user(userId: Id): User | undefined {
    return this.tx.get(users, userId) ?? this.waiting.find((user) => user.id === userId);
  }

  /** `who` is an id, an email, or a name and an email. `field` is blamed for a bad one. */
  idOf(who: Id | { name?: string | null; email?: string | null }, field: string, mayAdd = true): Id {
    if (typeof who !== "object" && !String(who).includes("@")) return who;
    const { name, email } = typeof who === "object" ? who : { name: undefined, email: String(who) };
    if (!name && !email) throw recordInvalid(field, "Requester: Name is too short (minimum one character)");
    const known =
      email &&
      (userByEmail(this.tx, email) ?? this.waiting.find((user) => folded(user.email) === folded(email)));
    if (known) return known.id;
    if (!mayAdd) return String(email);
    if (email) checkEmail(field, email);
    const user = blankUser(this.tx, { name: name || undefined, email: email || null });
    this.waiting.push(user);
    return user.id;
  }

  admit(): void {
    for (const user of this.waiting.splice(0)) addUser(this.tx, user);
  }
}
