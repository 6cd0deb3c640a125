// How a write changes an organization, and the effects that it has. Each refuses before it writes anything.
import { z } from "zod";
import { defineEffect } from "../../../world/effect.ts";
import type { Tx } from "../../../world/transaction.ts";
import { changesBetween, changesSchema } from "../../shared/changes.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import { marked, type Named, timesNow, touched } from "../rows.ts";
import { anyFields, flag, id, longId, stamp, tags, texts } from "../values.ts";
import { recordInvalid } from "../wire/errors.ts";
import { organizationName } from "./directory.ts";
import { organizationBy } from "./organizations.ts";
import { keyByKey, overlaid } from "./revisions.ts";
import { ORGANIZATION_DEFAULTS } from "./shapes.ts";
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

export const organizationWrite = z.object(storedFields).partial();
type OrganizationWrite = z.output<typeof organizationWrite>;

export const organizationCreated = defineEffect({
  kind: "zendesk.organization.create",
  data: organizationWrite.extend({ organization_id: id }),
  generated: ["organization_id"],
  internal: true,
});

export const organizationUpdated = defineEffect({
  kind: "zendesk.organization.update",
  data: z.object({ organization_id: id, changes: changesSchema(storedFields) }),
  internal: true,
  revises: ({ organization_id, changes }) => ({
    record: organizationName(organization_id),
    changes: keyByKey(changes, "organization_fields"),
  }),
});

export const organizationDeleted = defineEffect({
  kind: "zendesk.organization.delete",
  data: z.object({ organization_id: id }),
  internal: true,
});

/** Gives the name that it will have. */
function check(tx: Tx, write: OrganizationWrite, self?: Named): string {
  const { name = self?.name } = write;
  if (!name?.trim()) throw recordInvalid("name", "Name: cannot be blank", "BlankValue");
  for (const [field, label] of [
    ["name", "Name"],
    ["external_id", "External"],
  ] as const) {
    const value = write[field];
    const holder = value && value !== self?.[field] ? organizationBy(tx, field, value) : undefined;
    if (holder && holder.id !== self?.id)
      throw recordInvalid(field, `${label}: has already been taken`, "DuplicateValue");
  }
  return name;
}

export function createOrganization(tx: Tx, write: OrganizationWrite): Named {
  const fields = { ...withoutUndefined(write), name: check(tx, write) };
  const organization = tx.put(organizations, marked(tx, { id: longId(tx), ...timesNow(tx), ...fields }));
  tx.emit(organizationCreated, { organization_id: organization.id, ...fields });
  return organization;
}

export function updateOrganization(tx: Tx, organization: Named, write: OrganizationWrite): Named {
  check(tx, write, organization);
  const next = overlaid(organization, write, "organization_fields");
  const changes = changesBetween<Named>(
    { ...ORGANIZATION_DEFAULTS, ...organization },
    { ...ORGANIZATION_DEFAULTS, ...next },
    Object.keys(storedFields),
  );
  if (Object.keys(changes).length === 0) return organization;
  tx.emit(organizationUpdated, { organization_id: organization.id, changes });
  return tx.put(organizations, touched(tx, next));
}

export function deleteOrganization(tx: Tx, organization: Named): null {
  for (const user of [...tx.scan(users, "organization", { prefix: [String(organization.id)] })])
    tx.put(users, touched(tx, { ...user, organization_id: null }));
  tx.delete(organizations, organization.id);
  tx.put(deletedOrganizations, touched(tx, { ...organization, deleted_at: stamp(tx.now) }));
  tx.emit(organizationDeleted, { organization_id: organization.id });
  return null;
}
