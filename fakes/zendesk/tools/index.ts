// Each of faultgate's Zendesk tools gives the records that the REST API would, without their wrapper.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Operation } from "../../contract/operation.ts";
import {
  defineTool,
  looseInteger,
  pagingArguments,
  type Tool,
  type ToolResult,
} from "../../contract/tool.ts";
import { ORIGIN } from "../resources/account/account.ts";
import type { FormatContext } from "../resources/common/rows.ts";
import { formatUser } from "../resources/people/format.ts";
import { formatHit } from "../resources/search/search.ts";
import { formatComment, formatTicket } from "../resources/tickets/format.ts";
import type { WriteResult } from "../resources/tickets/save.ts";
import { PRIORITIES, STATUSES, TYPES } from "../resources/tickets/tables.ts";
import type { Page } from "../wire/paging.ts";
import type { Formatter } from "../wire/replies.ts";

const MAX_PAGE_SIZE = 100;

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
  /** Turns the tool's arguments into the operation's input. */
  prepare?(args: Fields): Fields;
  toResult(output: Output, context: FormatContext): ToolResult;
}

function toCursorPaging({ limit = MAX_PAGE_SIZE, cursor, ...rest }: Fields): Fields {
  return { ...rest, page_size: limit, page_after: cursor };
}

function pageResult<Row>(format: Formatter<Row>): Binding<Page<Row>>["toResult"] {
  return (page, context) => {
    const next = "count" in page ? { page: page.page + 1 } : { cursor: page.after };
    return { value: page.rows.map((row) => format(row, context)), next: page.more ? next : undefined };
  };
}

function rowResult<Row>(format: (row: Row, context: FormatContext) => unknown): Binding<Row>["toResult"] {
  return (row, context) => ({ value: format(row, context) });
}

const ticketResult = rowResult(({ ticket }: WriteResult, context) => formatTicket(ticket, context));

function tagBinding(description: string): Binding<string[]> {
  return { description, input: { ticket_id, tags }, toResult: rowResult((current) => ({ tags: current })) };
}

const BINDINGS: Record<string, Binding<never>> = {
  zendesk_list_tickets: {
    description:
      "Lists Zendesk tickets, oldest first. To choose them by status, tag or words, use zendesk_search.",
    input: {
      requester_id: id.optional(),
      assignee_id: id.optional(),
      external_id: z.string().optional(),
      ...pagingArguments(MAX_PAGE_SIZE),
    },
    prepare: toCursorPaging,
    toResult: pageResult(formatTicket),
  },
  zendesk_get_ticket: {
    description: "Gets a Zendesk ticket. For the conversation, use zendesk_get_comments.",
    input: { ticket_id },
    toResult: rowResult(formatTicket),
  },
  zendesk_get_comments: {
    description: "Lists a Zendesk ticket's replies and internal notes, oldest first.",
    input: { ticket_id, ...pagingArguments(MAX_PAGE_SIZE) },
    prepare: toCursorPaging,
    toResult: pageResult(formatComment),
  },
  zendesk_search: {
    description: "Searches Zendesk. A recent change may not be found yet.",
    input: {
      query: z.string().describe("Words and filters, such as: type:ticket status:open tags:vip refund"),
      limit: pagingArguments(MAX_PAGE_SIZE).limit,
      page: looseInteger().optional(),
    },
    prepare: ({ limit, ...rest }) => ({ ...rest, per_page: limit }),
    toResult: pageResult(formatHit),
  },
  zendesk_get_user: {
    description: "Gets a Zendesk customer or agent.",
    input: { user_id: id.describe('Their id, such as a ticket\'s requester_id, or "me"') },
    toResult: rowResult(formatUser),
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
    toResult: ticketResult,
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
    toResult: ticketResult,
  },
  zendesk_add_comment: {
    description:
      "Replies to the customer on a Zendesk ticket, or adds an internal note. Every call adds a new one.",
    input: { ticket_id, body, public: isPublic },
    toResult: rowResult(({ comment }: WriteResult, context) =>
      comment ? formatComment(comment, context) : null,
    ),
  },
  zendesk_add_tags: tagBinding("Adds tags to a Zendesk ticket, keeping its others."),
  zendesk_set_tags: tagBinding("Replaces all of a Zendesk ticket's tags."),
  zendesk_remove_tags: tagBinding("Removes tags from a Zendesk ticket."),
};

export function createTools(operations: readonly Operation[]): Tool[] {
  return Object.entries(BINDINGS).map(([name, { input, prepare, toResult, ...described }]) => {
    const operation = operations.find(({ tool }) => tool === name) as Operation;
    return defineTool({
      ...described,
      name,
      input: z.object(input),
      operations: [operation],
      call(context, args) {
        const output = context.call(operation, prepare?.(args) ?? args);
        return toResult(output as never, { tables: context.tables, origin: ORIGIN });
      },
    });
  });
}
