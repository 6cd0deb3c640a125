// Each `save_` tool creates without an `id` and updates with one, so a create has nothing to make a retry safe.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import { defineTool, type Tool } from "../../contract/tool.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import { badArgument } from "../errors.ts";
import { callWith, clearable, issueReference, operation, optional, priority } from "./binding.ts";
import * as views from "./vendor-views.ts";
import { show, type View } from "./view.ts";

interface Saving {
  input: z.ZodRawShape;
  /** To create. */
  required: string[];
  /** Arguments that an update has no use for. */
  fixed?: string[];
  /** From the arguments to the operation's input. It may refuse. */
  prepare?(args: Fields, door: CallContext): Fields;
  /** Further calls for the same tool call, and their operations. */
  follow?: { operations: Operation[]; run(door: CallContext, row: Row, args: Fields): void };
}

function saving(name: string, records: Records, view: View, spec: Saving): Tool {
  const { noun } = records;
  const { input, required, fixed = [], prepare = (args) => args, follow } = spec;
  const [create, update] = [operation(`${noun}.create`), operation(`${noun}.update`)];
  return defineTool<Fields>({
    name,
    description: `Creates a Linear ${noun}, or with "id" changes the given fields of one. To create, give ${required.join(" and ")}.`,
    input: z.object({ id: optional(`The ${noun} to change. Leave it out to create one`), ...input }),
    operations: [create, update, ...(follow?.operations ?? [])],
    call(door, { id, ...args }) {
      const saved = callWith(door, id ? update : create, args, () => {
        const lacking = id ? undefined : required.find((field) => args[field] === undefined);
        if (lacking)
          throw badArgument(
            lacking,
            `${lacking} is required when creating ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`,
          );
        const kept = Object.entries(args).filter(([field]) => !(id && fixed.includes(field)));
        return { ...prepare(Object.fromEntries(kept), door), ...(id ? { [noun]: id } : {}) };
      });
      follow?.run(door, saved, args);
      return { value: show(door, records, records.need(door.tables, saved.id), view) };
    },
  });
}

const issues = z.array(issueReference).optional();
/** Each argument's type of relation, and whether the saved issue is its source. */
const RELATIONS = {
  blocks: ["blocks", true],
  blockedBy: ["blocks", false],
  relatedTo: ["related", true],
  duplicateOf: ["duplicate", true],
} as const;
const removalOf = (name: string): string => `remove${name.replace(/^./, (letter) => letter.toUpperCase())}`;
const named = (args: Fields, name: string): string[] => [args[name] ?? []].flat() as string[];

function link(door: CallContext, issue: Row, args: Fields): void {
  const { tables } = door;
  for (const one of (args.links ?? []) as Fields[])
    door.call(operation("attachment.create"), { ...one, issue: issue.id });
  for (const [name, [type, isSource]] of Object.entries(RELATIONS)) {
    for (const other of named(args, name)) {
      const [from, to] = isSource ? [issue.id, other] : [other, issue.id];
      door.call(operation("relation.create"), { issue: from, related_issue: to, type });
    }
    const unwanted = named(args, removalOf(name)).map((other) => t.issues.need(tables, other).id);
    const ends =
      type === "related" ? ["issueId", "relatedIssueId"] : [isSource ? "issueId" : "relatedIssueId"];
    for (const relation of ends.flatMap((end) => t.relations.where(tables, end, issue.id))) {
      const other = relation.issueId === issue.id ? relation.relatedIssueId : relation.issueId;
      if (relation.type === type && (args[name] === null || unwanted.includes(other)))
        door.call(operation("relation.delete"), { relation: relation.id });
    }
  }
}

const saveIssue = saving("save_issue", t.issues, views.WHOLE_ISSUE, {
  required: ["title", "team"],
  input: {
    title: z.string().optional(),
    team: optional("A team's key or name"),
    description: optional("Markdown"),
    state: optional("A state's name or type"),
    assignee: clearable('A user\'s name or email, or "me"'),
    delegate: clearable("An agent's name"),
    priority,
    estimate: z.number().nullish(),
    project: clearable("A project's name"),
    cycle: clearable("A cycle's name or number"),
    milestone: clearable("A milestone's name"),
    labels: z.array(z.string()).optional().describe("All of its labels, by name"),
    dueDate: clearable("A day, such as 2026-01-31"),
    parentId: clearable("The parent issue's identifier"),
    links: z
      .array(z.strictObject({ url: z.url(), title: z.string() }))
      .optional()
      .describe("Links to add"),
    blocks: issues,
    blockedBy: issues,
    relatedTo: issues,
    duplicateOf: clearable("The original issue"),
    removeBlocks: issues,
    removeBlockedBy: issues,
    removeRelatedTo: issues,
  },
  prepare({ dueDate, parentId, ...args }, { tables }) {
    // Before anything is written, or an agent that mends the name would file the issue twice.
    for (const name of Object.keys(RELATIONS))
      for (const other of [...named(args, name), ...named(args, removalOf(name))])
        t.issues.need(tables, other);
    return { ...args, due_date: dueDate, parent: parentId };
  },
  follow: {
    operations: ["attachment.create", "relation.create", "relation.delete"].map(operation),
    run: link,
  },
});

export const writingTools: readonly Tool[] = [
  saveIssue,
  saving("save_comment", t.comments, views.COMMENT, {
    required: ["body"],
    fixed: ["issueId", "parentId"],
    input: {
      issueId: issueReference.optional(),
      body: optional("Markdown"),
      parentId: optional("The comment to reply to"),
    },
    prepare: ({ issueId, parentId, body }, { tables }) => ({
      issue: issueId ?? t.comments.get(tables, parentId)?.issueId ?? undefined,
      parent: parentId,
      body,
    }),
  }),
  saving("save_project", t.projects, views.PROJECT, {
    required: ["name", "team"],
    fixed: ["team"],
    input: {
      name: z.string().optional(),
      team: optional("A team's key or name"),
      summary: z.string().optional(),
      description: optional("Markdown"),
      state: optional("A project status"),
      lead: clearable('A user, or "me"'),
      priority,
      startDate: clearable("A day"),
      targetDate: clearable("A day"),
    },
    prepare: ({ team, summary, description, state, startDate, targetDate, ...args }) => ({
      ...args,
      teams: team && [team],
      description: summary,
      content: description,
      status: state,
      start_date: startDate,
      target_date: targetDate,
    }),
  }),
  saving("save_issue_label", t.labels, views.LABEL, {
    required: ["name"],
    fixed: ["teamId"],
    input: {
      name: z.string().optional(),
      description: z.string().optional(),
      color: optional("Such as #EB5757"),
      teamId: optional("Leave it out for the whole workspace"),
    },
    prepare: ({ teamId, ...args }) => ({ ...args, team: teamId }),
  }),
  saving("save_document", t.documents, views.DOCUMENT, {
    required: ["title"],
    input: {
      title: z.string().optional(),
      content: optional("Markdown"),
      project: optional("A project's name"),
      issue: issueReference.optional(),
      team: optional("A team's key"),
    },
  }),
];
