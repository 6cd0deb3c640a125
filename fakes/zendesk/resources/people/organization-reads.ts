import { z } from "zod";
import { first } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found, parameterMissing, refused, validateBulkSize } from "../../wire/errors.ts";
import {
  arrayListing,
  offsetPage,
  type Page,
  paginate,
  pagingFields,
  tableListing,
} from "../../wire/paging.ts";
import { oneReply, paged, pageReply, singlePage } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { findOperation } from "../common/lookups.ts";
import type { Named } from "../common/rows.ts";
import { distinct, id, ids, texts } from "../common/values.ts";
import { organizationName } from "./directory.ts";
import { formatOrganization } from "./format.ts";
import { foldCase, organizations, users } from "./tables.ts";

export function organizationBy(tx: Tx, field: "name" | "external_id", value: string): Named | undefined {
  return first(tx.scan(organizations, field, { prefix: [foldCase(value)] }));
}

function noteReads(tx: Tx, page: Page<Named>): Page<Named> {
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
    if (user_id === undefined)
      return noteReads(tx, paginate(tx, tableListing(tx, organizations, "id"), paging));
    const organization = tx.get(organizations, String(found(tx.get(users, user_id)).organization_id));
    return noteReads(tx, paginate(tx, arrayListing(organization ? [organization] : []), paging));
  },
});

const getMany = defineOperation({
  id: "zendesk.organization.get_many",
  writes: false,
  source: "SDK",
  input: z.object({ organization_ids: ids.optional(), external_ids: texts.optional() }),
  run(tx, { organization_ids, external_ids }) {
    const rows =
      organization_ids?.map((key) => tx.get(organizations, key)) ??
      external_ids?.map((key) => organizationBy(tx, "external_id", key));
    if (!rows) throw parameterMissing("ids");
    validateBulkSize(rows);
    return noteReads(tx, singlePage(distinct(rows.flatMap((row) => row ?? []))));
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
    return noteReads(tx, offsetPage(tx, arrayListing(match ? [match] : []), paging));
  },
});

const reply = pageReply("organizations", formatOrganization);

export const organizationRoutes = [
  route("GET /organizations/:organization_id", get, { reply: oneReply("organization", formatOrganization) }),
  route(["GET /organizations", "GET /users/:user_id/organizations"], list, { input: paged(), reply }),
  route("GET /organizations/show_many", getMany, {
    input: (request) => ({ organization_ids: request.query("ids"), ...request.pick("external_ids") }),
    reply,
  }),
  route("GET /organizations/search", search, { input: paged("name", "external_id"), reply }),
];
