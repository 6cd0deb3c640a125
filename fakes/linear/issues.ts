import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import { withoutUndefined } from "../seeding.ts";
import { defineOperation } from "../service.ts";
import { payload, type RootFields, refusalOfIds, refuseOthers, UUID } from "./binding.ts";
import { notFound } from "./errors.ts";
import {
  created,
  createIssue,
  inputByName,
  issueFields,
  updated,
  updateFields,
  updateIssue,
} from "./issue-rules.ts";
import { findIssue, findTeam } from "./lookups.ts";
import { commentsOn, Entity } from "./model.ts";
import { connection, listFields, pageOf } from "./pager.ts";
import { type Issue, issues, labels, type Row, states, teams, users } from "./tables.ts";

export const chosenId = z.string().regex(UUID, "must be a UUID").optional();

const create = defineOperation({
  id: "linear.issue.create",
  tool: "linear_create_issue",
  writes: true,
  target: ["team"],
  effects: [created],
  input: z.object({ team: z.string(), id: chosenId, ...issueFields }),
  canonical: inputByName,
  run: (tx, { team, id, ...write }) => createIssue(tx, findTeam(tx, team) ?? notFound("Team"), write, { id }),
});

const update = defineOperation({
  id: "linear.issue.update",
  tool: "linear_update_issue",
  writes: true,
  target: ["issue"],
  effects: [updated],
  input: z.object({ issue: z.string(), ...updateFields }),
  canonical: inputByName,
  run: (tx, { issue, ...write }) => updateIssue(tx, findIssue(tx, issue) ?? notFound("Issue"), write),
});

const get = defineOperation({
  id: "linear.issue.get",
  tool: "linear_get_issue",
  writes: false,
  target: ["issue"],
  input: z.object({ issue: z.string() }),
  canonical: inputByName,
  run: (tx, { issue }) => findIssue(tx, issue) ?? notFound("Issue"),
});

const list = defineOperation({
  id: "linear.issue.list",
  tool: "linear_list_issues",
  writes: false,
  input: z.object({ ...listFields, query: z.string().optional(), include_comments: z.boolean().nullish() }),
  run(tx, { query, include_comments, ...listing }) {
    // The vendor also matches by meaning. Here every word must appear.
    const words = query?.toLowerCase().split(/\s+/) ?? [];
    const hasWords = (row: Row): boolean => {
      const { id, identifier, title, description } = row as Issue;
      const discussion = include_comments ? commentsOn(tx, id).map((comment) => comment.body) : [];
      const text = [identifier, title, description, ...discussion].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    const source = (order: "createdAt" | "updatedAt", range: object) => tx.scan(issues, order, range);
    const page = pageOf(
      "Issue",
      source,
      listing,
      { tables: tx, now: tx.now },
      query === undefined ? undefined : hasWords,
    );
    const total = query === undefined ? undefined : [...tx.scan(issues, "createdAt")].filter(hasWords).length;
    return { ...page, total };
  },
});

export const issueOperations = [create, update, get, list];

const MODELLED = [
  "title",
  "description",
  "priority",
  "stateId",
  "assigneeId",
  "parentId",
  "estimate",
  "dueDate",
  "labelIds",
  "teamId",
];

const ID_FIELDS = {
  teamId: teams,
  stateId: states,
  assigneeId: users,
  labelIds: labels,
  addedLabelIds: labels,
  removedLabelIds: labels,
};

function writeOf(input: Fields): Fields {
  return withoutUndefined({
    title: input.title === null ? "" : input.title,
    description: input.description,
    priority: input.priority ?? undefined,
    estimate: input.estimate,
    due_date: input.dueDate,
    parent: input.parentId,
    state: input.stateId ?? undefined,
    assignee: input.assigneeId,
    labels: input.labelIds ?? undefined,
    add_labels: input.addedLabelIds ?? undefined,
    remove_labels: input.removedLabelIds ?? undefined,
  });
}

export const issueRootFields: RootFields = {
  issue: (args, door) => new Entity("Issue", door.call(get, { issue: args.id })),
  issues: (args, door) => connection("Issue", door.call(list, args)),
  searchIssues({ term, includeComments, teamId: _boostedTeam, ...args }, door) {
    const page = door.call(list, { ...args, query: term, include_comments: includeComments });
    return { ...connection("Issue", page), totalCount: page.total };
  },
  issueCreate(args, door) {
    const input = args.input as Fields;
    refuseOthers(input, [...MODELLED, "id"], "issueCreate");
    const placed = { team: input.teamId, id: input.id ?? undefined };
    return payload("issue", "Issue", () =>
      door.call(create, { ...placed, ...writeOf(input) }, refusalOfIds(input, ID_FIELDS, door)),
    );
  },
  issueUpdate(args, door) {
    const input = args.input as Fields;
    refuseOthers(input, [...MODELLED, "addedLabelIds", "removedLabelIds"], "issueUpdate");
    const home = findIssue(door.tables, String(args.id))?.teamId;
    if (home && input.teamId && input.teamId !== home)
      throw unsupported("moving a Linear issue to another team");
    return payload("issue", "Issue", () =>
      door.call(update, { issue: args.id, ...writeOf(input) }, refusalOfIds(input, ID_FIELDS, door)),
    );
  },
};
