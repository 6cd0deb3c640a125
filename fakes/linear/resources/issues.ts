// Reading, filing and changing issues, one at a time or in a batch.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import { type Issue, importedAt } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { badArgument } from "../errors.ts";
import { refusalOfIds, rootField, type Translation, translate } from "../graphql/binding.ts";
import { mutation, succeeded } from "../graphql/mutation.ts";
import { getField, listField, listing } from "../graphql/query.ts";
import { Entity } from "../models/model.ts";
import { chosenId, inputByName, optionalText, pastTime, text, texts } from "../writes/columns.ts";
import {
  issueArchived,
  issueColumns,
  issueCreated,
  issueDeleted,
  issueUpdated,
} from "../writes/issue-effects.ts";
import { createIssue, issueChangeFields, updateIssue } from "../writes/issues.ts";
import { defineWrite, defineWriteOn } from "../writes/operations.ts";
import { sessionWriter } from "../writes/sessions.ts";
import { markTrashed } from "./issue-archive.ts";

const MAX_BATCH = 50;

const references = {
  ...issueColumns.references,
  team: t.teams,
  add_labels: t.labels,
  remove_labels: t.labels,
};
const createFields = {
  team: text,
  id: chosenId,
  ...issueColumns.optional,
  created_at: pastTime,
  completed_at: pastTime,
};
const updateFields = { ...issueChangeFields, trashed: z.boolean().nullish() };
const createEffects = [issueCreated, sessionWriter.created];
const updateEffects = [issueUpdated, issueDeleted, issueArchived, sessionWriter.created];

const WRITE_CAVEATS = [
  "An estimate is stored as it is given, and not mapped to the team's scale.",
  "Of the rewriting of stored Markdown, only bullets and bare links are modelled.",
  "Delegating an issue always starts an agent session.",
];
const CREATE_CAVEATS = [...WRITE_CAVEATS, "Only a creator who is no member of the team files into triage."];
const UPDATE_CAVEATS = [...WRITE_CAVEATS, "A move to another team maps the state and the labels by name."];

function file(
  tx: Tx,
  { team, id, created_at, completed_at, ...write }: z.output<z.ZodObject<typeof createFields>>,
): Issue {
  const createdAt = importedAt(tx, "createdAt", created_at);
  const completedAt = importedAt(tx, "completedAt", completed_at);
  const issue = createIssue(tx, t.teams.need(tx, team), write, { id, createdAt, completedAt });
  if (completedAt && !(createdAt && createdAt <= completedAt && issue.completedAt))
    throw badArgument("completedAt", "completedAt needs an earlier createdAt and a completed state");
  return issue;
}

function change(
  tx: Tx,
  issue: Issue,
  { trashed, ...write }: z.output<z.ZodObject<typeof updateFields>>,
): Issue {
  const changed = updateIssue(tx, issue, write);
  return trashed === undefined ? changed : markTrashed(tx, changed, Boolean(trashed));
}

const get = defineOperation({
  id: "linear.issue.get",
  tool: "linear_get_issue",
  writes: false,
  source: "recording",
  target: ["issue"],
  input: z.object({ issue: text }),
  canonical: (tables, input) => inputByName(tables, input, { issue: t.issues }),
  run: (tx, { issue }) => t.issues.need(tx, issue),
});

const list = listing(t.issues, { tool: "linear_list_issues", searches: true });

const create = defineWrite(
  "issue.create",
  {
    tool: "linear_create_issue",
    source: "recording",
    unverified: CREATE_CAVEATS,
    target: ["team"],
    input: createFields,
    references,
    effects: createEffects,
  },
  file,
);

const update = defineWriteOn(
  t.issues,
  "update",
  {
    tool: "linear_update_issue",
    unverified: UPDATE_CAVEATS,
    input: updateFields,
    references,
    effects: updateEffects,
  },
  change,
);

const batchCreate = defineOperation({
  id: "linear.issue.batch_create",
  writes: true,
  source: "specification",
  unverified: CREATE_CAVEATS,
  effects: createEffects,
  input: z.object({ issues: z.array(z.object(createFields)).min(1).max(MAX_BATCH) }),
  canonical: (tables, { issues }) => ({ issues: issues.map((one) => inputByName(tables, one, references)) }),
  run: (tx, { issues }) => issues.map((one) => file(tx, one)),
});

const batchUpdate = defineWrite(
  "issue.batch_update",
  {
    unverified: UPDATE_CAVEATS,
    target: ["issues"],
    input: { issues: texts.min(1).max(MAX_BATCH), ...updateFields },
    references: { ...references, issues: t.issues },
    effects: updateEffects,
  },
  (tx, { issues, ...write }) => issues.map((one) => change(tx, t.issues.need(tx, one), write)),
);

const labelling = { input: { label: text }, references: { label: t.labels }, effects: [issueUpdated] };
const addLabel = defineWriteOn(t.issues, "add_label", labelling, (tx, issue, { label }) =>
  updateIssue(tx, issue, { add_labels: [label] }),
);
const removeLabel = defineWriteOn(t.issues, "remove_label", labelling, (tx, issue, { label }) =>
  updateIssue(tx, issue, { remove_labels: [label] }),
);

const subscribing = { input: { user: optionalText }, references: { user: t.users }, effects: [issueUpdated] };
const subscribe = defineWriteOn(t.issues, "subscribe", subscribing, (tx, issue, { user = "me" }) =>
  updateIssue(tx, issue, { subscribers: [...(issue.subscriberIds ?? []), user] }),
);
const unsubscribe = defineWriteOn(t.issues, "unsubscribe", subscribing, (tx, issue, { user = "me" }) => {
  const { id } = t.users.need(tx, user);
  return updateIssue(tx, issue, { subscribers: (issue.subscriberIds ?? []).filter((one) => one !== id) });
});

const INPUT: Translation = {
  renamed: { addedLabelIds: "add_labels", removedLabelIds: "remove_labels", projectMilestoneId: "milestone" },
  loose: ["parentId"],
};
const BY_EMAIL = { renamed: { userEmail: "user" } };

/** Other nulls mean "leave it". A null title is refused like an empty one. */
const prepare = (given: Fields): Fields => (given.title === null ? { ...given, title: "" } : given);
const entities = (issues: Issue[]): Entity[] => issues.map((issue) => new Entity(t.issues, issue));

export const issueFields = [
  getField("issue", get, t.issues, "issue"),
  listField("issues", list, t.issues),
  listField("searchIssues", list, t.issues),
  listField("issueSearch", list, t.issues),
  mutation("issueCreate", create, t.issues, INPUT),
  mutation("issueUpdate", update, t.issues, { ...INPUT, prepare }),
  mutation("issueAddLabel", addLabel, t.issues),
  mutation("issueRemoveLabel", removeLabel, t.issues),
  mutation("issueSubscribe", subscribe, t.issues, BY_EMAIL),
  mutation("issueUnsubscribe", unsubscribe, t.issues, BY_EMAIL),
  rootField("issueBatchCreate", batchCreate, ({ input }, context) => {
    const each = (input as { issues: Fields[] }).issues.map((one) =>
      translate("issueBatchCreate", one, createFields, context, INPUT),
    );
    const turnedDown = each.find(({ refusal }) => refusal)?.refusal;
    const issues = context.door.call(batchCreate, { issues: each.map((one) => one.input) }, turnedDown);
    return { ...succeeded(context.door), issues: entities(issues) };
  }),
  rootField("issueBatchUpdate", batchUpdate, ({ ids, input: given }, context) => {
    const { input, refusal } = translate(
      "issueBatchUpdate",
      prepare(given as Fields),
      updateFields,
      context,
      INPUT,
    );
    const turnedDown = refusalOfIds({ ids }, "ids", context.door) ?? refusal;
    const issues = context.door.call(batchUpdate, { issues: ids, ...input }, turnedDown);
    return { ...succeeded(context.door), issues: entities(issues) };
  }),
];
