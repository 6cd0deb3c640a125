// Each write to an organization makes all its refusals first, so that one item of a job can fail alone.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { json } from "../../../contract/http.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { changesSchema } from "../../../shared/changes.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { found, recordInvalid } from "../../wire/errors.ts";
import { oneReply } from "../../wire/replies.ts";
import { noContent, route } from "../../wire/route.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { diffRows, type Named, timesNow, touch, withExportMark } from "../common/rows.ts";
import { anyFields, flag, formatTime, type Id, id, longId, tags, texts } from "../common/values.ts";
import { defineJob, updatedResult } from "../jobs/jobs.ts";
import { bulkRoutes } from "./bulk.ts";
import { applyFields, flattenChanges } from "./custom-fields.ts";
import { organizationName } from "./directory.ts";
import { formatOrganization, ORGANIZATION_DEFAULTS } from "./format.ts";
import { organizationBy } from "./organization-reads.ts";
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
    changes: flattenChanges(changes, "organization_fields"),
  }),
});

const organizationDeleted = defineEffect({
  kind: "zendesk.organization.delete",
  data: z.object({ organization_id: id }),
  internal: true,
});

/** Gives the name that the organization will have after the write. */
function validateOrganization(tx: Tx, write: OrganizationWrite, self?: Named): string {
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
  const fields = { ...withoutUndefined(write), name: validateOrganization(tx, write) };
  const row = { id: longId(tx), ...timesNow(tx), ...fields };
  const organization = tx.put(organizations, withExportMark(tx, row));
  tx.emit(organizationCreated, { organization_id: organization.id, ...fields });
  return organization;
}

function updateOrganization(tx: Tx, organization: Named, write: OrganizationWrite): Named {
  validateOrganization(tx, write, organization);
  const next = applyFields(organization, write, "organization_fields");
  const changes = diffRows(organization, next, ORGANIZATION_DEFAULTS, storedFields);
  if (Object.keys(changes).length === 0) return organization;
  tx.emit(organizationUpdated, { organization_id: organization.id, changes });
  return tx.put(organizations, touch(tx, next));
}

function deleteOrganization(tx: Tx, organization: Named): null {
  for (const user of [...tx.scan(users, "organization", { prefix: [String(organization.id)] })])
    tx.put(users, touch(tx, { ...user, organization_id: null }));
  tx.delete(organizations, organization.id);
  tx.put(deletedOrganizations, touch(tx, { ...organization, deleted_at: formatTime(tx.now) }));
  tx.emit(organizationDeleted, { organization_id: organization.id });
  return null;
}

const UNVERIFIED = ["The wording and inner codes of each 422", "Any key is taken in `organization_fields`"];
const writeWithId = organizationWrite.extend({ id: id.optional() });

/** As specified, the name is never matched: the same name with no id is refused as a duplicate organization. */
function findOrganization(tx: Tx, key: Id | undefined, write: OrganizationWrite): Named | undefined {
  if (key !== undefined) return found(tx.get(organizations, key));
  return write.external_id ? organizationBy(tx, "external_id", write.external_id) : undefined;
}

const create = defineOperation({
  id: "zendesk.organization.create",
  writes: true,
  effects: [organizationCreated],
  source: "recording",
  unverified: UNVERIFIED,
  input: organizationWrite,
  run: createOrganization,
});

const update = defineOperation({
  id: "zendesk.organization.update",
  writes: true,
  target: ["organization_id"],
  effects: [organizationUpdated],
  source: "specification",
  unverified: UNVERIFIED,
  input: organizationWrite.extend({ organization_id: id }),
  run: (tx, { organization_id, ...write }) =>
    updateOrganization(tx, found(tx.get(organizations, organization_id)), write),
});

const upsert = defineOperation({
  id: "zendesk.organization.create_or_update",
  writes: true,
  effects: [organizationCreated, organizationUpdated],
  source: "specification",
  input: writeWithId,
  run(tx, { id: organizationId, ...write }) {
    const existing = findOrganization(tx, organizationId, write);
    const organization = existing ? updateOrganization(tx, existing, write) : createOrganization(tx, write);
    return { isNew: !existing, organization };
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
  item: writeWithId,
  perform: (tx, { id: key, ...write }) =>
    updatedResult(updateOrganization(tx, found(findOrganization(tx, key, write)), write).id),
});

export const organizationJobs = [createJob, updateJob] as const;

function parseOrganization(request: RouteRequest, sent: Fields = request.wrapped("organization")): Fields {
  return request.permit(sent, writeWithId.shape);
}

export const organizationWriteRoutes = [
  route("POST /organizations", create, {
    input: parseOrganization,
    reply: oneReply("organization", formatOrganization, 201),
  }),
  route("POST /organizations/create_or_update", upsert, {
    input: parseOrganization,
    reply: ({ isNew, organization }, request) =>
      json(isNew ? 201 : 200, { organization: formatOrganization(organization, request) }),
  }),
  route("PUT /organizations/:organization_id", update, {
    input: parseOrganization,
    reply: oneReply("organization", formatOrganization),
  }),
  route("DELETE /organizations/:organization_id", remove, { reply: noContent }),
  bulkRoutes("organization", organizationWrite.shape, organizationJobs, parseOrganization),
];
