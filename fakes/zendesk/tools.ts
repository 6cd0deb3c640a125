// faultgate's Zendesk tools. Each gives the records that the REST API would, without its wrapper.
import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Operation } from "../contract/operation.ts";
import { defineTool, looseInteger, pagingArguments, type Tool, type ToolResult } from "../contract/tool.ts";
import { ORIGIN } from "./account.ts";
import type { Page } from "./paging.ts";
import { showUser } from "./people/shapes.ts";
import type { Site } from "./rows.ts";
import { showHit } from "./search/search.ts";
import type { Written } from "./tickets/rules.ts";
import { showComment, showTicket } from "./tickets/shapes.ts";
import { PRIORITIES, STATUSES, TYPES } from "./tickets/tables.ts";

const PAGE = 100;

const id = z.union([z.int(), z.string()]);
const ticket_id = id.describe("The ticket's number");
const tags = z.array(z.string());
const body = z.string().min(1);
const isPublic = z
  .boolean()
  .optional()
  .describe("True reaches the customer, and false is an internal note. Left out, it is usually true");
const comment = z.union([body, z.strictObject({ body, public: isPublic })]);

const ticketFields = {
  subject: z.string().optional(),
  status: z.enum(STATUSES).optional(),
  priority: z.enum(PRIORITIES).optional(),
  type: z.enum(TYPES).optional(),
  assignee_id: id.optional(),
  group_id: id.optional(),
  external_id: z.string().optional(),
  custom_fields: z.array(z.strictObject({ id, value: z.unknown() })).optional(),
};

interface Binding<Output> {
  description: string;
  input: z.ZodRawShape;
  aliases?: Tool["aliases"];
  /** From the arguments to the operation's input. */
  prepare?(args: Fields): Fields;
  give(output: Output, site: Site): ToolResult;
}

function toCursorPaging({ limit = PAGE, cursor, ...rest }: Fields): Fields {
  return { ...rest, page_size: limit, page_after: cursor };
}

function listOf<Row>(show: (row: Row, site: Site) => object): Binding<Page<Row>>["give"] {
  return (page, site) => {
    const next = "count" in page ? { page: page.page + 1 } : { cursor: page.after };
    return { value: page.rows.map((row) => show(row, site)), next: page.more ? next : undefined };
  };
}

function oneOf<Row>(show: (row: Row, site: Site) => unknown): Binding<Row>["give"] {
  return (row, site) => ({ value: show(row, site) });
}

const writtenTicket = oneOf(({ ticket }: Written, site) => showTicket(ticket, site));

function tagging(description: string): Binding<string[]> {
  return { description, input: { ticket_id, tags }, give: oneOf((held) => ({ tags: held })) };
}

const BINDINGS: Record<string, Binding<never>> = {
  zendesk_list_tickets: {
    description:
      "Lists Zendesk tickets, oldest first. To choose them by status, tag or words, use zendesk_search.",
    input: {
      requester_id: id.optional(),
      assignee_id: id.optional(),
      external_id: z.string().optional(),
      ...pagingArguments(PAGE),
    },
    prepare: toCursorPaging,
    give: listOf(showTicket),
  },
  zendesk_get_ticket: {
    description: "Gets a Zendesk ticket. For the conversation, use zendesk_get_comments.",
    input: { ticket_id },
    give: oneOf(showTicket),
  },
  zendesk_get_comments: {
    description: "Lists a Zendesk ticket's replies and internal notes, oldest first.",
    input: { ticket_id, ...pagingArguments(PAGE) },
    prepare: toCursorPaging,
    give: listOf(showComment),
  },
  zendesk_search: {
    description: "Searches Zendesk. A recent change may not be found yet.",
    input: {
      query: z.string().describe("Words and filters, such as: type:ticket status:open tags:vip refund"),
      limit: pagingArguments(PAGE).limit,
      page: looseInteger().optional(),
    },
    prepare: ({ limit, ...rest }) => ({ ...rest, per_page: limit }),
    give: listOf(showHit),
  },
  zendesk_get_user: {
    description: "Gets a Zendesk customer or agent.",
    input: { user_id: id.describe('Their id, such as a ticket\'s requester_id, or "me"') },
    give: oneOf(showUser),
  },
  zendesk_create_ticket: {
    description: "Opens a Zendesk ticket.",
    input: {
      body: body.describe("Its first comment"),
      public: isPublic,
      requester_email: z.string().optional().describe("The customer. One who is new is added"),
      requester_id: id.optional(),
      tags: tags.optional(),
      ...ticketFields,
    },
    aliases: { description: "body", comment: "body" },
    prepare: ({ body: text, public: visible, requester_email: email, ...rest }) => ({
      ...rest,
      comment: { body: text, public: visible },
      requester: email && { email, name: email },
    }),
    give: writtenTicket,
  },
  zendesk_update_ticket: {
    description: "Changes the given fields of a Zendesk ticket, and may add a comment in the same write.",
    input: {
      ticket_id,
      comment: comment.optional(),
      tags: tags.optional().describe("Replaces all of its tags"),
      add_tags: tags.optional(),
      remove_tags: tags.optional(),
      ...ticketFields,
      assignee_id: id.nullish().describe("Null unassigns it"),
      group_id: id.nullish().describe("Null clears it"),
      external_id: z.string().nullish().describe("Null clears it"),
      updated_stamp: z
        .string()
        .optional()
        .describe("The updated_at that you last read. If the ticket has changed since, nothing is written"),
    },
    aliases: { additional_tags: "add_tags" },
    prepare: (args) => ({ ...args, safe_update: args.updated_stamp === undefined ? undefined : true }),
    give: writtenTicket,
  },
  zendesk_add_comment: {
    description:
      "Replies to the customer on a Zendesk ticket, or adds an internal note. Every call adds a new one.",
    input: { ticket_id, body, public: isPublic },
    give: oneOf(({ comment: added }: Written, site) => (added ? showComment(added, site) : null)),
  },
  zendesk_add_tags: tagging("Adds tags to a Zendesk ticket, keeping its others."),
  zendesk_set_tags: tagging("Replaces all of a Zendesk ticket's tags."),
  zendesk_remove_tags: tagging("Removes tags from a Zendesk ticket."),
};

export function toolsFor(operations: readonly Operation[]): Tool[] {
  return Object.entries(BINDINGS).map(([name, { input, prepare, give, ...described }]) => {
    const operation = operations.find(({ tool }) => tool === name) as Operation;
    return defineTool({
      ...described,
      name,
      input: z.object(input),
      operations: [operation],
      call(context, args) {
        const output = context.call(operation, prepare?.(args) ?? args);
        return give(output as never, { tables: context.tables, origin: ORIGIN });
      },
    });
  });
}
