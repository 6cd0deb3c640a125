// Writes to organizations, with their effects. Each write makes all its refusals first, so that a job's item can fail alone.
import { z } from "zod";
import { defineEffect } from "../../../world/effect.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { json } from "../../contract/http.ts";
import { defineOperation } from "../../contract/operation.ts";
import { changesSchema } from "../../shared/changes.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import { defineJob, updatedRow } from "../jobs.ts";
import { diffRows, marked, type Named, timesNow, touched } from "../rows.ts";
import { anyFields, flag, type Id, id, longId, stamp, tags, texts } from "../values.ts";
import { found, recordInvalid } from "../wire/errors.ts";
import type { Exchange } from "../wire/exchange.ts";
import { oneReply } from "../wire/pages.ts";
import { noContent, route } from "../wire/route.ts";
import { bulkRoutes } from "./bulk.ts";
import { organizationName } from "./directory.ts";
import { organizationBy } from "./organizations.ts";
import { keyByKey, overlaid } from "./revisions.ts";
import { ORGANIZATION_DEFAULTS, showOrganization } from "./shapes.ts";
import { deletedOrganizations, organizations, users } from "./tables.ts";

const storedFields = {
  name: z.string(),
  external_id: z.coerce.string().nullable(),
  domain_names: texts,
  details: z.string().nullable(),
  notes: z.string().nullable(),
  group_id: id.nullable(),
  shared_tickets: flag,
  shared_comments: flag,
  tags,
  organization_fields: anyFields,
};

const organizationWrite = z.object(storedFields).partial();
type OrganizationWrite = z.output<typeof organizationWrite>;

const organizationCreated = defineEffect({
  kind: "zendesk.organization.create",
  data: organizationWrite.extend({ organization_id: id }),
  generated: ["organization_id"],
  internal: true,
});

const organizationUpdated = defineEffect({
  kind: "zendesk.organization.update",
  data: z.object({ organization_id: id, changes: changesSchema(storedFields) }),
  internal: true,
  revises: ({ organization_id, changes }) => ({
    record: organizationName(organization_id),
    changes: keyByKey(changes, "organization_fields"),
  }),
});

const organizationDeleted = defineEffect({
  kind: "zendesk.organization.delete",
  data: z.object({ organization_id: id }),
  internal: true,
});

/** Gives the name that it will have. */
function check(tx: Tx, write: OrganizationWrite, self?: Named): string {
  const { name = self?.name } = write;
  if (!name?.trim()) throw recordInvalid("name", "Name: cannot be blank", "BlankValue");
  for (const field of ["name", "external_id"] as const) {
    const label = field === "name" ? "Name" : "External";
    const value = write[field];
    const holder = value && value !== self?.[field] ? organizationBy(tx, field, value) : undefined;
    if (holder && holder.id !== self?.id)
      throw recordInvalid(field, `${label}: has already been taken`, "DuplicateValue");
  }
  return name;
}

function createOrganization(tx: Tx, write: OrganizationWrite): Named {
  const fields = { ...withoutUndefined(write), name: check(tx, write) };
  const organization = tx.put(organizations, marked(tx, { id: longId(tx), ...timesNow(tx), ...fields }));
  tx.emit(organizationCreated, { organization_id: organization.id, ...fields });
  return organization;
}

function updateOrganization(tx: Tx, organization: Named, write: OrganizationWrite): Named {
  check(tx, write, organization);
  const next = overlaid(organization, write, "organization_fields");
  const changes = diffRows(organization, next, ORGANIZATION_DEFAULTS, storedFields);
  if (Object.keys(changes).length === 0) return organization;
  tx.emit(organizationUpdated, { organization_id: organization.id, changes });
  return tx.put(organizations, touched(tx, next));
}

function deleteOrganization(tx: Tx, organization: Named): null {
  for (const user of [...tx.scan(users, "organization", { prefix: [String(organization.id)] })])
    tx.put(users, touched(tx, { ...user, organization_id: null }));
  tx.delete(organizations, organization.id);
  tx.put(deletedOrganizations, touched(tx, { ...organization, deleted_at: stamp(tx.now) }));
  tx.emit(organizationDeleted, { organization_id: organization.id });
  return null;
}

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
    const organization = known ? updateOrganization(tx, known, write) : createOrganization(tx, write);
    return { isNew: !known, organization };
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

export const organizationJobs = [createJob, updateJob] as const;

function organizationIn(exchange: Exchange, sent: Fields = exchange.wrapped("organization")): Fields {
  return exchange.known(sent, withId.shape);
}

export const organizationWriteRoutes = [
  route("POST /organizations", create, {
    input: organizationIn,
    reply: oneReply("organization", showOrganization, 201),
  }),
  route("POST /organizations/create_or_update", upsert, {
    input: organizationIn,
    reply: ({ isNew, organization }, exchange) =>
      json(isNew ? 201 : 200, { organization: showOrganization(organization, exchange) }),
  }),
  route("PUT /organizations/:organization_id", update, {
    input: organizationIn,
    reply: oneReply("organization", showOrganization),
  }),
  route("DELETE /organizations/:organization_id", remove, { reply: noContent }),
  bulkRoutes("organization", organizationWrite.shape, organizationJobs, organizationIn),
];
