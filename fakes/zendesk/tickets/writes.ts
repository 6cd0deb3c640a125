// Creating and updating one ticket.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { json, type Reply } from "../../contract/http.ts";
import { defineOperation } from "../../contract/operation.ts";
import { accountOf } from "../account.ts";
import { type JobStatus, showJob } from "../jobs.ts";
import { actorId } from "../people/directory.ts";
import { flag, id } from "../values.ts";
import { found } from "../wire/errors.ts";
import { type Exchange, isSet } from "../wire/exchange.ts";
import { ok, route } from "../wire/route.ts";
import { showAudit } from "./audits.ts";
import { newTicketIn, updateIn } from "./bodies.ts";
import { asyncCreateJob } from "./bulk.ts";
import { created, noted, replied, UPDATE_EFFECTS } from "./effects.ts";
import { createFields, updateFields } from "./fields.ts";
import { auditsOn, MOST_UPDATES, updateAllowance } from "./history.ts";
import { createTicket, updateTicket, type Written } from "./rules.ts";
import { showTicket } from "./shapes.ts";
import { nextTicketId, promiseTicketId, tickets } from "./tables.ts";

const WRITE_DOUBTS = [
  "Tags are lower-cased and split at spaces",
  "An unknown group, organization, problem, collaborator or upload is a 422",
  "Placeholders in an agent's comment are filled in",
  "A drop-down's value is added as a tag, and an unknown field or option is dropped with a warning",
  "Solving an unassigned ticket assigns the caller, unless `solving_needs_assignee` is set",
];

type Promised = { ticket: { id: number }; job: JobStatus };

const create = defineOperation({
  id: "zendesk.ticket.create",
  tool: "zendesk_create_ticket",
  writes: true,
  effects: [created],
  source: "recording",
  unverified: [
    ...WRITE_DOUBTS,
    "A replay under an Idempotency-Key is a 201",
    "A follow-up inherits only tags",
  ],
  // The only Zendesk route for which a key is documented.
  idempotency: {
    keepMs: 2 * 3_600_000,
    otherInput: {
      reason: "refused",
      status: 400,
      code: "IdempotentRequestError",
      message: "Request parameters don't match the given idempotency key",
    },
  },
  input: z.object({ ...createFields, async: flag.optional() }),
  run(tx, { async, ...write }): Written | Promised {
    if (!async) return createTicket(tx, nextTicketId(tx), write, actorId(tx));
    const ticket = { id: promiseTicketId(tx) };
    return { ticket, job: asyncCreateJob.start(tx, [{ ...write, ...ticket }]) };
  },
});

const update = defineOperation({
  id: "zendesk.ticket.update",
  tool: "zendesk_update_ticket",
  writes: true,
  target: ["ticket_id"],
  effects: UPDATE_EFFECTS,
  source: "recording",
  unverified: [
    ...WRITE_DOUBTS,
    "An Idempotency-Key is ignored",
    "`additional_tags` and `remove_tags` work, with a warning",
    "A customer's comment reopens a pending or on-hold ticket",
    "A closed ticket refuses every field",
  ],
  input: z.object({ ticket_id: id, ...updateFields }),
  run: (tx, input) => updateTicket(tx, found(tx.get(tickets, input.ticket_id)), input, actorId(tx)),
});

/** It has no route: over HTTP, a comment is an update. */
export const addComment = defineOperation({
  id: "zendesk.ticket.add_comment",
  tool: "zendesk_add_comment",
  writes: true,
  target: ["ticket_id"],
  effects: [replied, noted],
  source: "recording",
  input: z.object({ ticket_id: id, body: z.string().min(1), public: flag.optional() }),
  run: (tx, { ticket_id, ...comment }) =>
    updateTicket(tx, found(tx.get(tickets, ticket_id)), { comment }, actorId(tx)),
});

function showWritten({ ticket, audit }: Written, exchange: Exchange): { ticket: Fields; audit?: Fields } {
  // A result that an earlier release remembered under a key has no audit.
  const known = audit ?? auditsOn(exchange.tables, ticket.id)[0];
  return { ticket: showTicket(ticket, exchange), audit: showAudit(known, exchange) };
}

function createdReply(result: Written | Promised, exchange: Exchange): Reply {
  const { http, door, headers } = exchange;
  if (http.headers["idempotency-key"]) headers["x-idempotency-lookup"] = door.replayed ? "hit" : "miss";
  if ("job" in result) return json(202, { ticket: result.ticket, job_status: showJob(result.job, exchange) });
  const { ticket, audit } = showWritten(result, exchange);
  // As recorded, the ticket has no export time yet.
  ticket.generated_timestamp = 0;
  return json(201, { ticket, audit }, { location: String(ticket.url) });
}

export const ticketWriteRoutes = [
  route("POST /tickets", create, {
    input: (exchange) =>
      Object.assign(newTicketIn(exchange, exchange.wrapped("ticket")), exchange.pick("async")),
    reply: createdReply,
  }),
  route("PUT /tickets/:ticket_id", update, {
    input(exchange) {
      const sent = updateIn(exchange, exchange.wrapped("ticket"));
      if (isSet(sent.add_tags) || isSet(sent.remove_tags)) {
        exchange.door.warn(
          "additional_tags and remove_tags worked on a single Zendesk update, but Zendesk documents them only for update_many and may ignore them; use /tickets/{id}/tags",
        );
      }
      return sent;
    },
    reply(written, exchange) {
      const { tables, now } = exchange.door;
      const { left, resets } = updateAllowance(
        tables,
        written.ticket.id,
        accountOf(tables).agent_user_id,
        now,
      );
      exchange.headers["zendesk-ratelimit-per-ticket-updates"] =
        `total=${MOST_UPDATES}; remaining=${Math.max(0, left)}; resets=${resets}`;
      return ok(showWritten(written, exchange));
    },
  }),
];
