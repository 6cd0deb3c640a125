// Reading organizations.
import { z } from "zod";
import { first, type Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { findOperation } from "../lookups.ts";
import { listed, offsetPage, type Page, pageOf, pagingFields, whole } from "../paging.ts";
import type { Named } from "../rows.ts";
import { distinct, id, ids, texts } from "../values.ts";
import { checkBulkSize, found, parameterMissing, refused } from "../wire/errors.ts";
import { oneReply, onlyPage, paged, pageReply } from "../wire/pages.ts";
import { route } from "../wire/route.ts";
import { organizationName } from "./directory.ts";
import { showOrganization } from "./shapes.ts";
import { folded, organizations, users } from "./tables.ts";

export function organizationBy(
  tables: Tables,
  field: "name" | "external_id",
  value: string,
): Named | undefined {
  return first(tables.scan(organizations, field, { prefix: [folded(value)] }));
}

function noted(tx: Tx, page: Page<Named>): Page<Named> {
  for (const organization of page.rows) tx.noteRead(organizationName(organization.id));
  return page;
}

const get = findOperation("organization", { source: "recording" }, (tx, key) => {
  tx.noteRead(organizationName(key));
  return tx.get(organizations, key);
});

const list = defineOperation({
  id: "zendesk.organization.list",
  writes: false,
  source: "specification",
  unverified: ["A user belongs to at most one organization"],
  input: z.object({ user_id: id.optional(), ...pagingFields }),
  run(tx, { user_id, ...paging }) {
    if (user_id === undefined) return noted(tx, pageOf(tx, whole(tx, organizations, "id"), paging));
    const theirs = tx.get(organizations, String(found(tx.get(users, user_id)).organization_id));
    return noted(tx, pageOf(tx, listed(theirs ? [theirs] : []), paging));
  },
});

const getMany = defineOperation({
  id: "zendesk.organization.get_many",
  writes: false,
  source: "SDK",
  input: z.object({ organization_ids: ids.optional(), external_ids: texts.optional() }),
  run(tx, { organization_ids, external_ids }) {
    const rows =
      organization_ids?.map((one) => tx.get(organizations, one)) ??
      external_ids?.map((one) => organizationBy(tx, "external_id", one));
    if (!rows) throw parameterMissing("ids");
    checkBulkSize(rows);
    return noted(tx, onlyPage(distinct(rows.flatMap((row) => row ?? []))));
  },
});

const search = defineOperation({
  id: "zendesk.organization.search",
  writes: false,
  source: "specification",
  unverified: ["It never lags behind writes", "The body of the 400 for both parameters or neither"],
  input: z.object({ name: z.string().optional(), external_id: z.string().optional(), ...pagingFields }),
  run(tx, { name, external_id = "", ...paging }) {
    if (!name === !external_id) throw refused(400, "InvalidParameter", "Give either name or external_id");
    const match = name ? organizationBy(tx, "name", name) : organizationBy(tx, "external_id", external_id);
    return noted(tx, offsetPage(tx, listed(match ? [match] : []), paging));
  },
});

const reply = pageReply("organizations", showOrganization);

export const organizationRoutes = [
  route("GET /organizations/:organization_id", get, { reply: oneReply("organization", showOrganization) }),
  route(["GET /organizations", "GET /users/:user_id/organizations"], list, { input: paged(), reply }),
  route("GET /organizations/show_many", getMany, {
    input: (exchange) => ({ organization_ids: exchange.query("ids"), ...exchange.pick("external_ids") }),
    reply,
  }),
  route("GET /organizations/search", search, { input: paged("name", "external_id"), reply }),
];
