// A request is a ticket as its customer sees it: no notes, and few fields that can be changed.
import { z } from "zod";
import { Refusal } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../contract/operation.ts";
import { type Page, pageOf, pagingFields } from "./paging.ts";
import { actingUser, callerFields, isStaff, Newcomers } from "./people/directory.ts";
import { type User, users } from "./people/tables.ts";
import { type Site, urlOf } from "./rows.ts";
import { created, replied, updated } from "./tickets/effects.ts";
import { createFields } from "./tickets/fields.ts";
import { commentListing } from "./tickets/history-reads.ts";
import { noteTickets, ticketListing } from "./tickets/reads.ts";
import { createTicket, updateTicket } from "./tickets/rules.ts";
import { showComment, showTicket } from "./tickets/shapes.ts";
import {
  type Comment,
  collaboratorsOf,
  nextTicketId,
  STATUSES,
  type Ticket,
  ticketName,
  tickets,
} from "./tickets/tables.ts";
import { distinct, flag, type Id, id, listOf } from "./values.ts";
import { forbidden, found, recordInvalid } from "./wire/errors.ts";
import type { Exchange } from "./wire/exchange.ts";
import { oneReply, paged, pageReply } from "./wire/pages.ts";
import { route } from "./wire/route.ts";

const SHOWN =
  "id status priority type subject description organization_id via custom_fields fields requester_id collaborator_ids email_cc_ids is_public due_at created_at updated_at recipient assignee_id ticket_form_id custom_status_id".split(
    " ",
  );

const newFields = z.object(createFields).pick({
  subject: true,
  comment: true,
  requester: true,
  priority: true,
  type: true,
  tags: true,
  custom_fields: true,
  collaborators: true,
  email_ccs: true,
  due_at: true,
  recipient: true,
  ticket_form_id: true,
  via_followup_source_id: true,
}).shape;
const { comment, additional_collaborators } = createFields;
const changeFields = { comment, additional_collaborators, solved: flag.optional() };

/** Whatever is written through a request is public, and is the caller's own. */
function inPublic(sent: z.output<typeof comment>): z.output<typeof comment> {
  return sent && { ...sent, public: true, author_id: undefined };
}

function requestFor(tx: Tx, user: User, ticketId: Id): Ticket {
  const ticket = found(tx.get(tickets, ticketId));
  if (isStaff(user)) return ticket;
  if (ticket.requester_id !== user.id && !collaboratorsOf(ticket).includes(user.id)) throw forbidden();
  return found(ticket.is_public === false ? undefined : ticket);
}

const DOUBTS = ["An agent may read and write any request", "Another customer's request is a 403"];
const oneRequest = { ticket_id: id, ...callerFields };

const list = defineOperation({
  id: "zendesk.request.list",
  writes: false,
  source: "specification",
  unverified: ["An agent is given everybody's requests"],
  input: z.object({ status: listOf(z.enum(STATUSES)).optional(), ...callerFields, ...pagingFields }),
  run(tx, input) {
    const user = actingUser(tx, input);
    const listing = ticketListing(tx, isStaff(user) ? {} : { requester_id: user.id }, input.sort_by);
    const keep = (ticket: Ticket): boolean =>
      ticket.is_public !== false && (input.status?.includes(ticket.status) ?? true);
    return noteTickets(tx, pageOf(tx, { ...listing, keep }, input));
  },
});

const get = defineOperation({
  id: "zendesk.request.get",
  writes: false,
  target: ["ticket_id"],
  source: "specification",
  unverified: DOUBTS,
  input: z.object(oneRequest),
  run(tx, input) {
    tx.noteRead(ticketName(input.ticket_id));
    return requestFor(tx, actingUser(tx, input), input.ticket_id);
  },
});

const listComments = defineOperation({
  id: "zendesk.request.comments",
  writes: false,
  target: ["ticket_id"],
  source: "specification",
  unverified: DOUBTS,
  input: z.object({ ...oneRequest, ...pagingFields }),
  run(tx, input) {
    const ticket = requestFor(tx, actingUser(tx, input), input.ticket_id);
    return pageOf(tx, { ...commentListing(tx, ticket.id), keep: (one) => one.public }, input);
  },
});

const create = defineOperation({
  id: "zendesk.request.create",
  writes: true,
  effects: [created],
  source: "specification",
  unverified: ["An agent may name the requester, as someone who is not signed in must"],
  input: z.object({ ...newFields, ...callerFields }),
  run(tx, { anonymous, on_behalf_of, requester, ...write }) {
    if (anonymous && !requester) throw new Refusal({ reason: "auth", message: "Couldn't authenticate you" });
    if (!write.subject?.trim()) throw recordInvalid("subject", "Subject: cannot be blank", "BlankValue");
    const people = new Newcomers(tx);
    const author =
      requester && !on_behalf_of ? people.idOf(requester, "requester") : actingUser(tx, { on_behalf_of }).id;
    people.admit();
    return createTicket(tx, nextTicketId(tx), { ...write, comment: inPublic(write.comment) }, author).ticket;
  },
});

const update = defineOperation({
  id: "zendesk.request.update",
  writes: true,
  target: ["ticket_id"],
  effects: [replied, updated],
  source: "specification",
  unverified: [...DOUBTS, "`solved` does nothing to a ticket with no assignee"],
  input: z.object({ ...oneRequest, ...changeFields }),
  run(tx, input) {
    const user = actingUser(tx, input);
    const ticket = requestFor(tx, user, input.ticket_id);
    if (input.solved && ticket.assignee_id === null)
      tx.warn("a Zendesk request with no assignee cannot be solved, so it was not");
    const status = input.solved && ticket.assignee_id !== null ? "solved" : undefined;
    const { additional_collaborators } = input;
    const write = { status, comment: inPublic(input.comment), additional_collaborators } as const;
    return updateTicket(tx, ticket, write, user.id).ticket;
  },
});

function showRequest(ticket: Ticket, site: Site): Fields {
  const full = showTicket(ticket, site);
  return {
    url: urlOf(site, "requests", ticket.id),
    ...Object.fromEntries(SHOWN.map((field) => [field, full[field]])),
    can_be_solved_by_me:
      ticket.assignee_id !== null && ticket.status !== "solved" && ticket.status !== "closed",
  };
}

function showRequestComment(row: Comment, site: Site): Fields {
  return { ...showComment(row, site), request_id: row.ticket_id };
}

function loadAuthors({ rows }: Page<Comment>, { tables }: Site): Fields {
  const authors = distinct(rows.flatMap((row) => tables.get(users, row.author_id) ?? []));
  return {
    users: authors.map((user) => ({ id: user.id, name: user.name, agent: isStaff(user), photo: null })),
  };
}

function requestIn(shape: Record<string, z.ZodType>): (exchange: Exchange) => Fields {
  return (exchange) => exchange.known(exchange.wrapped("request"), shape);
}

const access = "customers";
const reply = oneReply("request", showRequest);

export const requestRoutes = [
  route("GET /requests", list, { access, input: paged("status"), reply: pageReply("requests", showRequest) }),
  route("GET /requests/:ticket_id", get, { access, reply }),
  route("POST /requests", create, {
    access: "anyone",
    input: requestIn(newFields),
    reply: oneReply("request", showRequest, 201),
  }),
  route("PUT /requests/:ticket_id", update, { access, input: requestIn(changeFields), reply }),
  route("GET /requests/:ticket_id/comments", listComments, {
    access,
    input: paged(),
    reply: pageReply("comments", showRequestComment, loadAuthors),
  }),
];
