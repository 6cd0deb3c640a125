// What assertions see under `zendesk.`.
import { z } from "zod";
import type { Table, Tables } from "../../world/state/table.ts";
import type { Fake } from "../contract/fake.ts";
import { keyedBy } from "../shared/seeding.ts";
import { showGroup, showOrganization, showUser } from "./people/shapes.ts";
import { groups, organizations, otherEmails, users } from "./people/tables.ts";
import type { Row, Site } from "./rows.ts";
import { storedFields } from "./tickets/fields.ts";
import { showComment, showTicket } from "./tickets/shapes.ts";
import { commentsOn, deletedTickets, type Ticket, tickets } from "./tickets/tables.ts";
import { triggers } from "./triggers.ts";
import { webhooks } from "./webhooks.ts";

function byId<Kept, Index extends string>(
  table: Table<Kept, Index>,
  index: NoInfer<Index>,
  show: (row: Kept, site: Site) => Row,
): (tables: Tables) => unknown {
  return (tables) =>
    keyedBy(
      [...tables.scan(table, index)].map((row) => show(row, { tables, origin: "" })),
      (row) => row.id,
    );
}

function withComments(ticket: Ticket, site: Site): Row {
  const comments = [...commentsOn(site.tables, ticket.id)].map((comment) => showComment(comment, site));
  return { ...showTicket(ticket, site), comments };
}

export const state: Fake["state"] = {
  tickets: byId(tickets, "id", withComments),
  users: byId(users, "id", showUser),
  organizations: byId(organizations, "id", showOrganization),
  groups: byId(groups, "id", showGroup),
  deleted_tickets: byId(deletedTickets, "id", withComments),
  webhooks: byId(webhooks, "id", (webhook) => webhook),
  triggers: byId(triggers, "position", (trigger) => trigger),
};

const { status, priority, type } = storedFields;
const ticketShape = z.looseObject({ status, priority, type });
const anyShape = z.looseObject({});

export const stateShapes: Fake["stateShapes"] = {
  tickets: ticketShape,
  deleted_tickets: ticketShape,
  users: anyShape,
  organizations: anyShape,
  groups: anyShape,
};

export function contacts(tables: Tables): string[] {
  const others = [...tables.scan(otherEmails, "user")].filter(
    (one) => tables.get(users, one.user_id)?.role === "end-user",
  );
  const customers = [...tables.scan(users, "id")].filter((user) => user.role === "end-user");
  return [
    ...customers.flatMap((user) => [user.email ?? [], user.phone ?? []].flat()),
    ...others.map(({ email }) => email),
  ];
}
