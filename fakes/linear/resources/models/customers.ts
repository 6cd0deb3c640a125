import * as t from "../data/tables.ts";
import { slugUrl } from "../data/urls.ts";
import { defineModel, toMany } from "./model.ts";

const customer = defineModel({
  records: t.customers,
  stored: "name slugId domains externalIds logoUrl revenue size slackChannelId mainSourceId",
  values: {
    url: (row) => slugUrl("customer", row.name, row.slugId),
    approximateNeedCount: (row, { tables }) =>
      t.needs.where(tables, "customerId", row.id).filter(({ archivedAt }) => !archivedAt).length,
  },
  one: { status: t.customerStatuses, tier: t.customerTiers, owner: t.users },
  many: { needs: toMany(t.needs, "customerId") },
});

const status = defineModel({
  records: t.customerStatuses,
  stored: "name displayName type position color description",
});

const tier = defineModel({ records: t.customerTiers, stored: "name displayName position color description" });

const need = defineModel({
  records: t.needs,
  stored: "body priority",
  values: {
    content: (row) => row.body,
    url: (row, { tables }) => row.url ?? t.attachments.get(tables, row.attachmentId)?.url,
  },
  one: {
    customer: t.customers,
    issue: t.issues,
    project: t.projects,
    comment: t.comments,
    attachment: t.attachments,
    creator: t.users,
  },
});

export const customerModels = [customer, status, tier, need];
