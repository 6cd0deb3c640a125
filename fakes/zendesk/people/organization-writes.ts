import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { json } from "../../contract/http.ts";
import { defineOperation } from "../../contract/operation.ts";
import { defineJob, itemsOf, JOB_DOUBTS, jobReply, updatedRow } from "../jobs.ts";
import type { Named } from "../rows.ts";
import { type Id, id, ids, texts } from "../values.ts";
import { found } from "../wire/errors.ts";
import type { Exchange } from "../wire/exchange.ts";
import { oneReply } from "../wire/pages.ts";
import { noContent, route } from "../wire/route.ts";
import {
  createOrganization,
  deleteOrganization,
  organizationCreated,
  organizationDeleted,
  organizationUpdated,
  organizationWrite,
  updateOrganization,
} from "./organization-rules.ts";
import { organizationBy } from "./organizations.ts";
import { showOrganization } from "./shapes.ts";
import { organizations } from "./tables.ts";

const DOUBTS = ["The wording and inner codes of each 422", "Any key is taken in `organization_fields`"];
const withId = organizationWrite.extend({ id: id.optional() });

/** As specified, never by name: the same name with no id is a new organization, and is refused as a repeat. */
function identified(tx: Tx, organizationId: Id | undefined, externalId?: string | null): Named | undefined {
  if (organizationId !== undefined) return found(tx.get(organizations, organizationId));
  return externalId ? organizationBy(tx, "external_id", externalId) : undefined;
}

const create = defineOperation({
  id: "zendesk.organization.create",
  writes: true,
  effects: [organizationCreated],
  source: "recording",
  unverified: DOUBTS,
  input: organizationWrite,
  run: createOrganization,
});

const update = defineOperation({
  id: "zendesk.organization.update",
  writes: true,
  target: ["organization_id"],
  effects: [organizationUpdated],
  source: "specification",
  unverified: DOUBTS,
  input: organizationWrite.extend({ organization_id: id }),
  run: (tx, { organization_id, ...write }) =>
    updateOrganization(tx, found(tx.get(organizations, organization_id)), write),
});

const upsert = defineOperation({
  id: "zendesk.organization.create_or_update",
  writes: true,
  effects: [organizationCreated, organizationUpdated],
  source: "specification",
  input: withId,
  run(tx, { id: organizationId, ...write }) {
    const known = identified(tx, organizationId, write.external_id);
    return {
      isNew: !known,
      organization: known ? updateOrganization(tx, known, write) : createOrganization(tx, write),
    };
  },
});

const remove = defineOperation({
  id: "zendesk.organization.delete",
  writes: true,
  target: ["organization_id"],
  effects: [organizationDeleted],
  source: "specification",
  unverified: ["Its users leave it at once, and its tickets keep its id"],
  input: z.object({ organization_id: id }),
  run: (tx, { organization_id }) => deleteOrganization(tx, found(tx.get(organizations, organization_id))),
});

const createJob = defineJob({
  name: "create_organizations",
  job_type: "Bulk Create Organization",
  error: "OrganizationCreateFailed",
  effects: [organizationCreated],
  item: organizationWrite,
  perform: (tx, write) => ({ id: createOrganization(tx, write).id, status: "Created" }),
});

const updateJob = defineJob({
  name: "update_organizations",
  job_type: "Bulk Update Organization",
  error: "OrganizationUpdateFailed",
  effects: [organizationUpdated],
  item: withId,
  perform: (tx, { id: organizationId, ...write }) =>
    updatedRow(updateOrganization(tx, found(identified(tx, organizationId, write.external_id)), write).id),
});

export const organizationJobs = [createJob, updateJob];

const createMany = defineOperation({
  id: "zendesk.organization.create_many",
  writes: true,
  effects: createJob.effects,
  source: "recording",
  unverified: JOB_DOUBTS,
  input: z.object({ organizations: itemsOf(organizationWrite.shape) }),
  run: (tx, input) => createJob.start(tx, input.organizations),
});

const updateMany = defineOperation({
  id: "zendesk.organization.update_many",
  writes: true,
  effects: updateJob.effects,
  source: "recording",
  unverified: JOB_DOUBTS,
  input: organizationWrite.extend({
    organization_ids: ids.optional(),
    external_ids: texts.optional(),
    organizations: itemsOf(withId.shape).optional(),
  }),
  run: (tx, { organizations: each, organization_ids, external_ids = [], ...write }) =>
    updateJob.start(
      tx,
      each ??
        organization_ids?.map((one) => ({ ...write, id: one })) ??
        external_ids.map((external_id) => ({ ...write, external_id })),
    ),
});

function oneIn(exchange: Exchange): Fields {
  return exchange.known(exchange.wrapped("organization"), withId.shape);
}

function manyIn(exchange: Exchange): Fields {
  return {
    organizations: exchange.wrappedList("organizations").map((one) => exchange.known(one, withId.shape)),
  };
}

export const organizationWriteRoutes = [
  route("POST /organizations", create, {
    input: oneIn,
    reply: oneReply("organization", showOrganization, 201),
  }),
  route("POST /organizations/create_or_update", upsert, {
    input: oneIn,
    reply: ({ isNew, organization }, exchange) =>
      json(isNew ? 201 : 200, { organization: showOrganization(organization, exchange) }),
  }),
  route("PUT /organizations/:organization_id", update, {
    input: oneIn,
    reply: oneReply("organization", showOrganization),
  }),
  route("DELETE /organizations/:organization_id", remove, { reply: noContent }),
  route("POST /organizations/create_many", createMany, { input: manyIn, reply: jobReply }),
  route("PUT /organizations/update_many", updateMany, {
    input(exchange) {
      const chosen = { organization_ids: exchange.query("ids"), ...exchange.pick("external_ids") };
      return exchange.body().organizations ? manyIn(exchange) : { ...oneIn(exchange), ...chosen };
    },
    reply: jobReply,
  }),
];
