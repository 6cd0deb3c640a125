import type { Tx } from "../../../world/transaction.ts";
import { refuseRepeats, withoutUndefined } from "../../shared/seeding.ts";
import { AGENT_EMAIL, account } from "../account.ts";
import { brands, customRoles } from "../brands.ts";
import { articles, categories, sections } from "../help-center/tables.ts";
import { macros } from "../macros/table.ts";
import { groups, organizations, users } from "../people/tables.ts";
import { withRating } from "../ratings.ts";
import { type Row, timesNow } from "../rows.ts";
import { ticketFields } from "../tickets/custom-fields.ts";
import { tickets } from "../tickets/tables.ts";
import { SUBSCRIBER, triggers } from "../triggers.ts";
import { type Id, longId, stamp } from "../values.ts";
import { views } from "../views/views.ts";
import { referred } from "./references.ts";
import type { Seed } from "./schema.ts";
import { plantTickets, plantUser } from "./tickets.ts";

function rowOf<Seeded extends { id?: Id }>(tx: Tx, seeded: Seeded): Seeded & Row {
  return { ...timesNow(tx), ...withoutUndefined(seeded), id: seeded.id ?? longId(tx) } as Seeded & Row;
}

function plantPeople(tx: Tx, seed: Seed): void {
  refuseRepeats(seed.users, "email", ["users"]);
  plantUser(tx, { id: seed.agent_user_id, name: "Support Agent", email: AGENT_EMAIL, role: "admin" });
  const staff = new Set([
    seed.agent_user_id,
    ...seed.tickets.flatMap((ticket) => ticket.assignee_id ?? []),
    ...seed.groups.flatMap((group) => group.members ?? []),
  ]);
  for (const user of seed.users) {
    const isAgent = user.id !== undefined && staff.has(user.id);
    plantUser(tx, { ...user, role: user.role ?? (isAgent ? "agent" : undefined) });
  }
  for (const [index, group] of seed.groups.entries()) {
    for (const [at, member] of (group.members ?? []).entries())
      referred(tx, "user", users, member, ["groups", index, "members", at]);
    tx.put(groups, rowOf(tx, group));
  }
  for (const one of seed.organizations) tx.put(organizations, rowOf(tx, one));
}

function plantTriggers(tx: Tx, seed: Seed): void {
  for (const [index, trigger] of (seed.triggers ?? []).entries()) {
    const { body, title = `Trigger ${index + 1}`, conditions = { all: [], any: [] }, ...rest } = trigger;
    const template = typeof body === "string" ? body : JSON.stringify(body, null, 2);
    const actions = [{ field: "notification_webhook", value: [SUBSCRIBER, template] }];
    tx.put(triggers, { ...rowOf(tx, rest), position: index + 1, title, conditions, actions });
  }
}

/** What names no section or category goes into the first, which is made if the seed has none. */
function plantHelpCenter(tx: Tx, seed: Seed): void {
  const seededArticles = seed.articles ?? [];
  const seededSections =
    seed.sections?.length || seededArticles.length === 0 ? (seed.sections ?? []) : [{ name: "General" }];
  const seededCategories =
    seed.categories?.length || seededSections.length === 0 ? (seed.categories ?? []) : [{ name: "General" }];
  const [firstCategory] = seededCategories.map((one) =>
    tx.put(categories, rowOf(tx, { id: undefined, ...one })),
  );
  const [firstSection] = seededSections.map((one: NonNullable<Seed["sections"]>[number], index) => {
    const category_id = one.category_id ?? firstCategory?.id ?? "";
    referred(tx, "category", categories, category_id, ["sections", index, "category_id"]);
    return tx.put(sections, rowOf(tx, { ...one, category_id }));
  });
  for (const [index, one] of seededArticles.entries()) {
    const { section_id = firstSection?.id ?? "", author_id = seed.agent_user_id, body = "" } = one;
    referred(tx, "section", sections, section_id, ["articles", index, "section_id"]);
    referred(tx, "user", users, author_id, ["articles", index, "author_id"]);
    tx.put(articles, rowOf(tx, { ...one, section_id, author_id, body }));
  }
}

function plantSettings(tx: Tx, seed: Seed): void {
  for (const one of seed.brands ?? []) tx.put(brands, rowOf(tx, one));
  for (const one of seed.custom_roles ?? []) tx.put(customRoles, rowOf(tx, one));
  for (const field of seed.ticket_fields ?? []) {
    const type = field.type ?? (field.custom_field_options ? "tagger" : "text");
    tx.put(ticketFields, rowOf(tx, { ...field, type }));
  }
  for (const [index, one] of (seed.macros ?? []).entries())
    tx.put(macros, rowOf(tx, { ...one, position: one.position ?? index + 1 }));
  for (const [index, one] of (seed.views ?? []).entries())
    tx.put(views, rowOf(tx, { ...one, position: one.position ?? index + 1 }));
}

export function plant(tx: Tx, seed: Seed): void {
  for (const [key, list] of Object.entries(seed))
    if (Array.isArray(list) && key !== "events") refuseRepeats(list as { id?: Id }[], "id", [key]);
  const { agent_user_id, job_ms, solving_needs_assignee } = seed;
  const created_at = stamp(tx.now);
  tx.put(account, withoutUndefined({ agent_user_id, job_ms, solving_needs_assignee, created_at }));
  plantPeople(tx, seed);
  plantTickets(tx, seed.tickets);
  plantSettings(tx, seed);
  plantTriggers(tx, seed);
  plantHelpCenter(tx, seed);
  for (const [index, { ticket_id, ...given }] of (seed.satisfaction_ratings ?? []).entries()) {
    const ticket = referred(tx, "ticket", tickets, ticket_id, ["satisfaction_ratings", index, "ticket_id"]);
    tx.put(tickets, withRating(tx, ticket, withoutUndefined(given))[0]);
  }
}
