import type { Records } from "../data/records.ts";
import * as t from "../data/tables.ts";
import type { RootField } from "../graphql/binding.ts";
import { activityFields } from "./activities.ts";
import { attachmentFields } from "./attachments.ts";
import { commentFields } from "./comments.ts";
import { customerFields } from "./customers.ts";
import { directoryFields } from "./directory.ts";
import { documentFields } from "./documents.ts";
import { issueArchiveFields } from "./issue-archive.ts";
import { issueFields } from "./issues.ts";
import { labelFields } from "./labels.ts";
import { projectFields } from "./projects.ts";
import { reactionFields } from "./reactions.ts";
import { relationFields } from "./relations.ts";
import { sessionFields } from "./sessions.ts";
import { webhookFields } from "./webhooks.ts";

export const rootFields: readonly RootField[] = [
  ...issueFields,
  ...issueArchiveFields,
  ...commentFields,
  ...labelFields,
  ...attachmentFields,
  ...relationFields,
  ...reactionFields,
  ...directoryFields,
  ...projectFields,
  ...documentFields,
  ...customerFields,
  ...sessionFields,
  ...activityFields,
  ...webhookFields,
];

export const operations = [...new Set(rootFields.map(({ operation }) => operation))];

/** The types that an update can overwrite, so that it matters who has read them. */
export const REVISED: ReadonlySet<Records> = new Set<Records>([
  t.issues,
  t.comments,
  t.labels,
  t.attachments,
  t.projects,
  t.milestones,
  t.documents,
  t.customers,
  t.sessions,
  t.webhooks,
]);
