// These are faultgate's own Linear tools. They show an issue in the shape that `state` assertions see.
import { z } from "zod";
import { defineTool, type Tool, type ToolResult } from "../../contract/tool.ts";
import * as t from "../resources/data/tables.ts";
import {
  clearable,
  issueFilter,
  issueFilters,
  issueReference,
  listPage,
  operation,
  optional,
  pageArguments,
  priority,
  type ToolPage,
} from "./binding.ts";
import { show, showRead, type View } from "./view.ts";

const NAMED: View = { fields: "id name" };
const TEAM: View = { fields: "id key name states labels" };
const COMMENT: View = { fields: "id body user createdAt url", nested: { user: NAMED } };
const ISSUE: View = {
  fields:
    "id identifier title description priority estimate dueDate url createdAt updatedAt state team assignee project parent labels",
  nested: {
    state: { fields: "id name type" },
    team: { fields: "id key name" },
    assignee: NAMED,
    project: NAMED,
  },
};
const FULL_ISSUE: View = {
  fields: `${ISSUE.fields} comments`,
  nested: { ...ISSUE.nested, comments: COMMENT },
};

const issueFields = {
  description: optional("Markdown"),
  state: optional("A state's name, such as In Progress"),
  priority,
  labels: z.array(z.string()).optional().describe("All of its labels, by name"),
  assignee: clearable('A user\'s name, email or id, or "me"'),
  project: clearable("A project's name"),
  parent: clearable("The parent issue's identifier"),
  due_date: clearable("A day, such as 2026-01-31"),
};

function toPagedResult({ rows, cursor }: ToolPage): ToolResult {
  return { value: rows, next: cursor === undefined ? undefined : { cursor } };
}

function writeTool(name: string, description: string, input: z.ZodRawShape): Tool {
  const target = operation(name);
  const [records, view] = name.startsWith("issue") ? [t.issues, ISSUE] : [t.comments, COMMENT];
  return defineTool({
    name: target.tool as string,
    description,
    input: z.object(input),
    operations: [target],
    call: (context, args) => ({ value: show(context, records, context.call(target, args), view) }),
  });
}

export const tools: readonly Tool[] = [
  defineTool({
    name: "linear_list_teams",
    description: "Lists Linear teams, each with the names of its states and labels.",
    input: z.object(pageArguments),
    operations: [operation("team.list")],
    call: (context, args) => toPagedResult(listPage(context, t.teams, TEAM, args)),
  }),
  defineTool({
    name: "linear_list_issues",
    description: "Lists or searches Linear issues, newest first. Each argument narrows the list.",
    input: z.object({ ...issueFilters, ...pageArguments }),
    operations: [operation("issue.list")],
    call(context, args) {
      const query = args.query || undefined;
      const page = listPage(context, t.issues, ISSUE, args, () => ({
        query,
        filter: issueFilter(context.tables, args),
      }));
      return toPagedResult(page);
    },
  }),
  defineTool({
    name: "linear_get_issue",
    description: "Gets a Linear issue with its comments.",
    input: z.object({ issue: issueReference }),
    operations: [operation("issue.get")],
    call: (context, args) => ({
      value: showRead(context, t.issues, context.call(operation("issue.get"), args), FULL_ISSUE),
    }),
  }),
  writeTool("issue.create", "Files a Linear issue. Every call files a new one.", {
    team: z.string().describe("A team's key or name, such as ENG"),
    title: z.string(),
    ...issueFields,
  }),
  writeTool("issue.update", "Changes the given fields of a Linear issue, and leaves the rest alone.", {
    issue: issueReference,
    title: z.string().optional(),
    ...issueFields,
    add_labels: z.array(z.string()).optional().describe("Labels to add, keeping the others"),
    remove_labels: z.array(z.string()).optional(),
  }),
  writeTool("comment.create", "Comments on a Linear issue. Every call adds a new comment.", {
    issue: issueReference,
    body: z.string().describe("Markdown"),
  }),
];
