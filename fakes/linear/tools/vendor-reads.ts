import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import { defineTool, pagingArguments, type Tool } from "../../contract/tool.ts";
import { ORDERS, type Records } from "../data/records.ts";
import * as t from "../data/tables.ts";
import {
  callWith,
  is,
  issueFilter,
  issueFilters,
  issueReference,
  list,
  MAX_PAGE,
  operation,
  optional,
} from "./binding.ts";
import * as views from "./vendor-views.ts";
import { show, showRead, type View } from "./view.ts";

const paging = {
  ...pagingArguments(MAX_PAGE),
  orderBy: z.enum(ORDERS).optional(),
  includeArchived: z.boolean().optional(),
};
const since = (what: string): z.ZodOptional<z.ZodString> =>
  optional(`Only those ${what} since this ISO time or duration, such as -P1D`);
const times = { createdAt: since("created"), updatedAt: since("updated") };
const team = issueFilters.team;
const query = optional("Part of the name");

const timeFilter = ({ createdAt, updatedAt }: Fields): Fields => ({
  createdAt: createdAt && { gte: createdAt },
  updatedAt: updatedAt && { gte: updatedAt },
});
const holding = (part: string | undefined): Fields | undefined =>
  part ? { containsIgnoreCase: part } : undefined;
const some = (filter: Fields | undefined): Fields | undefined => filter && { some: filter };

interface Listing<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  /** The result's field for the rows. */
  key: string;
  filter(tables: Tables, args: z.output<z.ZodObject<Shape>>): Fields;
}

function listing<Shape extends z.ZodRawShape>(
  name: string,
  records: Records,
  view: View,
  spec: Listing<Shape>,
): Tool {
  return defineTool<Fields>({
    name,
    description: spec.description,
    input: z.object({ ...spec.input, ...paging }),
    operations: [operation(`${records.noun}.list`)],
    call(door, args) {
      const { rows, cursor } = list(door, records, view, args, () => ({
        query: (records === t.issues && args.query) || undefined,
        filter: { ...spec.filter(door.tables, args as z.output<z.ZodObject<Shape>>), ...timeFilter(args) },
      }));
      return { value: { [spec.key]: rows, hasNextPage: cursor !== undefined, cursor } };
    },
  });
}

/** `within` names the argument, and the row's field, that says whose it is. */
function getting(name: string, records: Records, view: View, key: string, within?: [string, Records]): Tool {
  const called = operation(`${records.noun}.get`);
  const [owner = "", owners] = within ?? [];
  return defineTool<Fields>({
    name,
    description: `Gets one Linear ${records.noun} by its id or name.`,
    input: z.object({ [key]: z.string(), ...(owners && { [owner]: optional(`Its ${owner}`) }) }),
    aliases: Object.fromEntries(["id", "query", "name"].map((alias) => [alias, key])),
    operations: [called],
    call(door, args) {
      const row = callWith(door, called, args, () => {
        const ownerId = args[owner] ? owners?.need(door.tables, String(args[owner])).id : undefined;
        return {
          id: records.need(door.tables, String(args[key]), (one) => !ownerId || one[`${owner}Id`] === ownerId)
            .id,
        };
      });
      return { value: showRead(door, records, row, view) };
    },
  });
}

type Link = { type: string; other: Fields };

function relationsIn(shown: Fields): Fields {
  const [out, back] = [shown.relations, shown.inverseRelations] as [Link[], Link[]];
  const of = (links: Link[], kind: string): Fields[] =>
    links.filter(({ type }) => type === kind).map(({ other }) => other);
  const relatedTo = of([...out, ...back], "related");
  return {
    blocks: of(out, "blocks"),
    blockedBy: of(back, "blocks"),
    relatedTo,
    duplicateOf: of(out, "duplicate")[0] ?? null,
  };
}

export const readingTools: readonly Tool[] = [
  listing("list_issues", t.issues, views.ISSUE, {
    description: "Lists or searches Linear issues. Each argument narrows the list.",
    input: {
      ...issueFilters,
      delegate: optional("An agent's name"),
      cycle: optional("A cycle's name or number"),
      parentId: issueReference.optional(),
      ...times,
    },
    key: "issues",
    filter: (tables, args) => ({
      ...issueFilter(tables, args),
      delegate: is(tables, t.users, args.delegate),
      cycle: is(tables, t.cycles, args.cycle),
      parent: is(tables, t.issues, args.parentId),
    }),
  }),
  defineTool({
    name: "get_issue",
    description: "Gets a Linear issue. For its comments, use list_comments.",
    input: z.object({ id: issueReference, includeRelations: z.boolean().optional() }),
    operations: [operation("issue.get")],
    call(door, { id, includeRelations }) {
      const issue = door.call(operation("issue.get"), { issue: id });
      const relations = includeRelations && {
        relations: relationsIn(show(door, t.issues, issue, views.RELATIONS)),
      };
      return { value: { ...showRead(door, t.issues, issue, views.WHOLE_ISSUE), ...relations } };
    },
  }),
  listing("list_comments", t.comments, views.COMMENT, {
    description: "Lists the comments on a Linear issue, newest first.",
    input: { issueId: issueReference },
    key: "comments",
    filter: (tables, { issueId }) => ({ issue: is(tables, t.issues, issueId) }),
  }),
  listing("list_issue_statuses", t.states, views.STATUS, {
    description: "Lists the states that a Linear team's issues can be in.",
    input: { team },
    key: "statuses",
    filter: (tables, args) => ({ team: is(tables, t.teams, args.team) }),
  }),
  listing("list_issue_labels", t.labels, views.LABEL, {
    description: "Lists Linear labels: the workspace's, and a team's own.",
    input: { name: query, team },
    key: "labels",
    filter: (tables, args) => ({
      name: holding(args.name),
      or: args.team ? [{ team: { null: true } }, { team: is(tables, t.teams, args.team) }] : undefined,
    }),
  }),
  listing("list_cycles", t.cycles, views.CYCLE, {
    description: "Lists a Linear team's cycles.",
    input: { teamId: z.string(), type: z.enum(["current", "previous", "next"]).optional() },
    key: "cycles",
    filter: (tables, { teamId, type }) => ({
      team: is(tables, t.teams, teamId),
      ...(type && { [{ current: "isActive", previous: "isPrevious", next: "isNext" }[type]]: { eq: true } }),
    }),
  }),
  listing("list_teams", t.teams, views.TEAM, {
    description: "Lists Linear teams.",
    input: { query, ...times },
    key: "teams",
    filter: (_tables, args) => ({
      or: args.query ? [{ name: holding(args.query) }, { key: holding(args.query) }] : undefined,
    }),
  }),
  listing("list_users", t.users, views.USER, {
    description: "Lists the people in the Linear workspace.",
    input: { query: optional("Part of a name or an email"), team },
    key: "users",
    filter: (tables, args) => ({
      or: args.query ? [{ name: holding(args.query) }, { email: holding(args.query) }] : undefined,
      teams: some(is(tables, t.teams, args.team)),
    }),
  }),
  listing("list_projects", t.projects, views.PROJECT, {
    description: "Lists Linear projects.",
    input: {
      query,
      team,
      state: optional("A project status"),
      member: optional('A user, or "me"'),
      ...times,
    },
    key: "projects",
    filter: (tables, args) => ({
      name: holding(args.query),
      teams: some(is(tables, t.teams, args.team)),
      status: is(tables, t.projectStatuses, args.state),
      members: some(is(tables, t.users, args.member)),
    }),
  }),
  listing("list_milestones", t.milestones, views.MILESTONE, {
    description: "Lists a Linear project's milestones.",
    input: { project: z.string() },
    key: "milestones",
    filter: (tables, { project }) => ({ project: is(tables, t.projects, project) }),
  }),
  listing("list_documents", t.documents, views.DOCUMENT, {
    description: "Lists Linear documents.",
    input: { query: optional("Part of the title or the text"), projectId: issueFilters.project, ...times },
    key: "documents",
    filter: (tables, args) => ({
      searchableContent: holding(args.query),
      project: is(tables, t.projects, args.projectId),
    }),
  }),
  listing("list_customers", t.customers, views.CUSTOMER, {
    description: "Lists the customers in Linear.",
    input: { query, ...times },
    key: "customers",
    filter: (_tables, args) => ({ name: holding(args.query) }),
  }),
  listing("list_customer_needs", t.needs, views.NEED, {
    description: "Lists what customers have asked for in Linear.",
    input: { customer: optional("A customer's name"), issue: issueReference.optional() },
    key: "needs",
    filter: (tables, args) => ({
      customer: is(tables, t.customers, args.customer),
      issue: is(tables, t.issues, args.issue),
    }),
  }),
  getting("get_team", t.teams, views.TEAM, "query"),
  getting("get_user", t.users, views.USER, "query"),
  getting("get_project", t.projects, views.PROJECT, "query"),
  getting("get_issue_status", t.states, views.STATUS, "name", ["team", t.teams]),
  getting("get_milestone", t.milestones, views.MILESTONE, "query", ["project", t.projects]),
  getting("get_document", t.documents, views.DOCUMENT, "id"),
  getting("get_attachment", t.attachments, views.ATTACHMENT, "id"),
  defineTool({
    name: "get_workspace",
    description: "Gets the Linear workspace's name.",
    input: z.object({}),
    operations: [operation("organization.get")],
    call: (door) => ({
      value: show(door, t.organizations, door.call(operation("organization.get"), {}), views.WORKSPACE),
    }),
  }),
];
