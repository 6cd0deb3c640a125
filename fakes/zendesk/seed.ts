import { z } from "zod";
import type { Path } from "../../rules/match/spec-error.ts";
import type { Tx } from "../../world/transaction.ts";
import { isoTime, missing, overridesOf, refuseRepeats, withoutUndefined } from "../seeding.ts";
import { GROUP_DEFAULTS, ORGANIZATION_DEFAULTS, TICKET_DEFAULTS, USER_DEFAULTS } from "./shapes.ts";
import {
  account,
  groups,
  type Id,
  id,
  longId,
  nextTicketId,
  organizations,
  stamp,
  tickets,
  users,
} from "./tables.ts";
import { storedFields } from "./ticket-fields.ts";
import { addComment, blankTicket } from "./ticket-rules.ts";
import { addUser, userByEmail } from "./users.ts";

export const AGENT_EMAIL = "agent@example.com";

const time = isoTime.transform((text) => stamp(Date.parse(text))).optional();
const row = { id: id.optional(), created_at: time, updated_at: time };

const user = z.strictObject({
  ...overridesOf(USER_DEFAULTS),
  ...row,
  name: z.string().optional(),
  email: z.string().optional(),
  phone: z.string().optional(),
  external_id: z.string().optional(),
  role: z.enum(["end-user", "agent", "admin"]).optional(),
});

const comment = z.strictObject({
  id: id.optional(),
  body: z.string(),
  author_id: id.optional(),
  public: z.boolean().default(true),
  created_at: time,
});

const ticket = z.strictObject({
  ...overridesOf(TICKET_DEFAULTS),
  ...z.object(storedFields).partial().shape,
  ...row,
  description: z.string().optional(),
  submitter_id: id.optional(),
  requester: z.union([user, z.string()]).optional(),
  comments: z.array(z.union([comment, z.string()])).default([]),
});

export const zendeskSeed = z.strictObject({
  agent_user_id: id.default(1),
  users: z.array(user).default([]),
  groups: z.array(z.strictObject({ ...overridesOf(GROUP_DEFAULTS), ...row, name: z.string() })).default([]),
  organizations: z
    .array(z.strictObject({ ...overridesOf(ORGANIZATION_DEFAULTS), ...row, name: z.string() }))
    .default([]),
  tickets: z.array(ticket).default([]),
});

type Seed = z.output<typeof zendeskSeed>;

/** The user with this email, id or name, who is added if new. */
export function customer(tx: Tx, who: string | z.output<typeof user> = "customer@example.com"): Id {
  const fields = typeof who === "object" ? who : who.includes("@") ? { email: who } : { name: who };
  const known =
    (fields.email === undefined ? undefined : userByEmail(tx, fields.email)) ??
    [...tx.scan(users, "id")].find((one) =>
      typeof who === "object" ? one.id === who.id : String(one.id) === who || one.name === who,
    );
  return (known ?? addUser(tx, withoutUndefined(fields))).id;
}

function plantTicket(tx: Tx, seeded: Seed["tickets"][number], ticketId: Id, path: Path): void {
  const { requester, comments, ...fields } = seeded;
  const known = (userId: Id, at: Path): Id =>
    tx.get(users, userId)?.id ??
    missing(
      "user",
      userId,
      [...tx.scan(users, "id")].map((one) => one.id),
      [...path, ...at],
    );
  const requester_id =
    fields.requester_id === undefined
      ? customer(tx, requester)
      : known(fields.requester_id, ["requester_id"]);
  if (fields.assignee_id) known(fields.assignee_id, ["assignee_id"]);

  const written = comments.map((one) => (typeof one === "string" ? comment.parse({ body: one }) : one));
  // A ticket always has a first comment, which is its description.
  const description = fields.description ?? written[0]?.body ?? fields.subject ?? "(no description)";
  if (written[0]?.body !== description) written.unshift(comment.parse({ body: description }));
  for (const [index, { body, public: isPublic, author_id, ...rest }] of written.entries()) {
    const at = ["comments", index - (written.length - comments.length), "author_id"];
    const author = author_id === undefined ? requester_id : known(author_id, at);
    addComment(
      tx,
      ticketId,
      { body, public: isPublic },
      { ...withoutUndefined(rest), author_id: author, audit_id: longId(tx) },
    );
  }
  const organization_id = tx.get(users, requester_id)?.organization_id ?? null;
  const blank = blankTicket(tx, ticketId, requester_id);
  tx.put(tickets, { ...blank, organization_id, ...withoutUndefined(fields), id: ticketId, description });
}

export function plant(tx: Tx, seed: Seed): void {
  for (const key of ["users", "groups", "organizations", "tickets"] as const) {
    refuseRepeats<{ id?: Id }>(seed[key], "id", [key]);
  }
  refuseRepeats(seed.users, "email", ["users"]);
  tx.put(account, { agent_user_id: seed.agent_user_id });
  addUser(tx, { id: seed.agent_user_id, name: "Support Agent", email: AGENT_EMAIL, role: "admin" });
  const assignees = seed.tickets.map((one) => one.assignee_id);
  for (const one of seed.users) {
    const isStaff = one.id !== undefined && (one.id === seed.agent_user_id || assignees.includes(one.id));
    addUser(tx, { ...(isStaff ? { role: "agent" } : {}), ...withoutUndefined(one) });
  }
  const times = { created_at: stamp(tx.now), updated_at: stamp(tx.now) };
  for (const [table, rows] of [
    [groups, seed.groups],
    [organizations, seed.organizations],
  ] as const) {
    for (const one of rows) tx.put(table, { ...times, ...withoutUndefined(one), id: one.id ?? longId(tx) });
  }
  // Tickets with an id go first, so that a generated id cannot take one of theirs.
  const numbered = [...seed.tickets.entries()].sort(
    ([, a], [, b]) => Number(a.id === undefined) - Number(b.id === undefined),
  );
  for (const [index, one] of numbered) plantTicket(tx, one, one.id ?? nextTicketId(tx), ["tickets", index]);
}
