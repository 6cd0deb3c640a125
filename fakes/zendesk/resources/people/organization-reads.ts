import { z } from "zod";
import { first } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { or404, refused } from "../../wire/errors.ts";
import { arrayListing, offsetPage, pagingFields, tableListing } from "../../wire/paging.ts";
import { paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { createOperation, listOperation, lookupRoute, noteReads } from "../common/operations.ts";
import type { Named } from "../common/rows.ts";
import { type Id, id } from "../common/values.ts";
import { organizationName } from "./directory.ts";
import { formatOrganization } from "./format.ts";
import { type RecordKind, showManyRoute } from "./records.ts";
import { foldCase, organizations, users } from "./tables.ts";

export function organizationBy(tx: Tx, field: "name" | "external_id", value: string): Named | undefined {
  return first(tx.scan(organizations, field, { prefix: [foldCase(value)] }));
}

export const organizationKind: RecordKind<Named> = {
  name: "organization",
  table: organizations,
  recordName: organizationName,
  byExternalId: (tx, externalId) => organizationBy(tx, "external_id", externalId),
};

function readOrganization(tx: Tx, key: Id): Named | undefined {
  tx.noteRead(organizationName(key));
  return tx.get(organizations, key);
}

const list = listOperation("zendesk.organization.list", {
  source: "specification",
  unverified: ["A user belongs to at most one organization"],
  input: { user_id: id.optional() },
  recordName: organizationName,
  rows(tx, { user_id }) {
    if (user_id === undefined) return tableListing(tx, organizations, "id");
    const organization = tx.get(organizations, String(or404(tx.get(users, user_id)).organization_id));
    return arrayListing(organization ? [organization] : []);
  },
});

const search = createOperation("zendesk.organization.search", {
  source: "specification",
  unverified: ["It never lags behind writes", "The body of the 400 for both parameters or neither"],
  input: { name: z.string().optional(), external_id: z.string().optional(), ...pagingFields },
  run(tx, { name, external_id = "", ...paging }) {
    if (!name === !external_id) throw refused(400, "InvalidParameter", "Give either name or external_id");
    const match = name ? organizationBy(tx, "name", name) : organizationBy(tx, "external_id", external_id);
    return noteReads(tx, offsetPage(tx, arrayListing(match ? [match] : []), paging), organizationName);
  },
});

const reply = pageReply("organizations", formatOrganization);

export const organizationRoutes = [
  lookupRoute("organization", readOrganization, formatOrganization, { source: "recording" }),
  route(["GET /organizations", "GET /users/:user_id/organizations"], list, { input: paged(), reply }),
  showManyRoute(organizationKind, "SDK", reply),
  route("GET /organizations/search", search, { input: paged("name", "external_id"), reply }),
];
