import { sluggedUrl } from "../data/addresses.ts";
import * as t from "../data/tables.ts";
import { defineModel, toMany, toOne } from "./model.ts";

const customer = defineModel({
  records: t.customers,
  stored: "name slugId domains externalIds logoUrl revenue size slackChannelId mainSourceId",
  values: {
    url: (row) => sluggedUrl("customer", row.name, row.slugId),
    approximateNeedCount: (row, { tables }) =>
      t.needs.where(tables, "customerId", row.id).filter(({ archivedAt }) => !archivedAt).length,
  },
  one: {
    status: toOne(t.customerStatuses, "statusId"),
    tier: toOne(t.customerTiers, "tierId"),
    owner: toOne(t.users, "ownerId"),
  },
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
    customer: toOne(t.customers, "customerId"),
    issue: toOne(t.issues, "issueId"),
    project: toOne(t.projects, "projectId"),
    comment: toOne(t.comments, "commentId"),
    attachment: toOne(t.attachments, "attachmentId"),
    creator: toOne(t.users, "creatorId"),
  },
});

export const customerModels = [customer, status, tier, need];
