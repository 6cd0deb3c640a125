import type { Operation } from "../../contract/operation.ts";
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
import type { RootField } from "./root-fields/binding.ts";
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

export const operationsById: ReadonlyMap<string, Operation> = new Map(
  operations.map((item) => [item.id, item]),
);
