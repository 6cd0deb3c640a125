import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/entry.ts";
import { Refusal, unsupported } from "../../world/failure.ts";
import { json, jsonBody, mediaType, type Request } from "../http.ts";
import type { Route } from "../router.ts";
import { type Door, defineOperation } from "../service.ts";
import { found } from "./errors.ts";
import { commentEvent, customStatusId, showTicket, VIA } from "./shapes.ts";
import { id, nextTicketId, STATUSES, tickets } from "./tables.ts";
import { created, flag, noted, replied, updated, updateFields, writableFields } from "./ticket-fields.ts";
import { TICKET_PATH } from "./ticket-reads.ts";
import { createTicket, updateTicket, type Written } from "./ticket-rules.ts";
import { actorId } from "./users.ts";

export const create = defineOperation({
  id: "zendesk.ticket.create",
  tool: "zendesk_create_ticket",
  writes: true,
  effects: [created],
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
  input: z.object(writableFields),
  run: (tx, input) => createTicket(tx, nextTicketId(tx), input, actorId(tx)),
});

export const update = defineOperation({
  id: "zendesk.ticket.update",
  tool: "zendesk_update_ticket",
  writes: true,
  target: ["ticket_id"],
  effects: [replied, noted, updated],
  input: z.object({ ticket_id: id, ...updateFields }),
  run: (tx, input) => updateTicket(tx, found(tx.get(tickets, input.ticket_id)), input, actorId(tx)),
});

export const addComment = defineOperation({
  id: "zendesk.ticket.add_comment",
  tool: "zendesk_add_comment",
  writes: true,
  target: ["ticket_id"],
  effects: [replied, noted],
  input: z.object({ ticket_id: id, body: z.string().min(1), public: flag.optional() }),
  run: (tx, { ticket_id, ...comment }) =>
    updateTicket(tx, found(tx.get(tickets, ticket_id)), { comment }, actorId(tx)),
});

/** Keys that do something at the vendor. Dropping them, as it drops unknown keys, would hide that. */
const NOT_MODELLED = [
  "collaborators",
  "additional_collaborators",
  "collaborator_ids",
  "email_ccs",
  "email_cc_ids",
  "followers",
  "follower_ids",
  "macro_id",
  "macro_ids",
  "via_followup_source_id",
  "voice_comment",
];

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export function bodyOf(request: Request, door: Door): Fields {
  if (request.body.length > 0 && !mediaType(request).includes("json")) {
    door.warn(
      "a Zendesk request had no Content-Type: application/json; the fake read it, but Zendesk may not",
    );
  }
  const body = jsonBody(request);
  return isRecord(body) ? body : {};
}

function ticketIn(request: Request, door: Door): Fields {
  const { ticket } = bodyOf(request, door);
  if (!isRecord(ticket)) {
    throw new Refusal({
      reason: "refused",
      status: 400,
      code: "ParameterMissing",
      message: "Parameter ticket is required",
    });
  }
  const unmodelled = NOT_MODELLED.find((key) => isSet(ticket[key]));
  if (unmodelled) throw unsupported(`"${unmodelled}" in a Zendesk ticket write`);
  if (isRecord(ticket.comment) && isSet(ticket.comment.uploads))
    throw unsupported("uploads in a Zendesk comment");
  if (
    ticket.custom_status_id &&
    !STATUSES.some((status) => customStatusId(status) === ticket.custom_status_id)
  ) {
    throw unsupported("Zendesk's custom ticket statuses");
  }
  // SDKs send a whole object back with null for what was never set. Only the stored fields can be cleared.
  const sent = Object.entries(ticket).filter(
    ([key, value]) =>
      value !== null || updateFields[key as keyof typeof updateFields]?.safeParse(null).success,
  );
  return { ...Object.fromEntries(sent), add_tags: undefined };
}

function showWritten(
  { ticket, comment, changes, audit_id, author_id }: Written,
  request: Request,
  metadata: unknown,
): Fields {
  // As recorded, an audit gives ids as text.
  const text = (value: unknown): unknown => (typeof value === "number" ? String(value) : value);
  const events = Object.entries(changes).map(([field_name, { from, to }], index) => ({
    id: audit_id * 20 + index,
    ...(from === undefined ? { type: "Create" } : { type: "Change", previous_value: text(from) }),
    field_name,
    value: text(to),
  }));
  return {
    ticket: showTicket(ticket, request.origin),
    audit: {
      id: audit_id,
      ticket_id: ticket.id,
      created_at: ticket.updated_at,
      author_id,
      metadata: { system: {}, custom: metadata ?? {} },
      via: VIA,
      events: [...(comment ? [commentEvent(comment)] : []), ...events],
    },
  };
}

export const ticketWriteRoutes: Route[] = [
  {
    method: "POST",
    path: "/tickets",
    answer(request, door) {
      if (request.query.get("async") === "true")
        throw unsupported("creating a Zendesk ticket with async=true");
      const sent = ticketIn(request, door);
      const written = door.call(create, { ...sent, comment: sent.comment ?? sent.description });
      const body = showWritten(written, request, sent.metadata);
      const lookup = request.headers["idempotency-key"] && {
        "x-idempotency-lookup": door.replayed ? "hit" : "miss",
      };
      return json(201, body, { location: String((body.ticket as Fields).url), ...(lookup || {}) });
    },
  },
  {
    method: "PUT",
    path: TICKET_PATH,
    answer(request, door, params) {
      const sent = ticketIn(request, door);
      if (isSet(sent.additional_tags) || isSet(sent.remove_tags)) {
        door.warn(
          "additional_tags and remove_tags worked on a single Zendesk update, but Zendesk documents them only for update_many and may ignore them; use /tickets/{id}/tags",
        );
      }
      const written = door.call(update, { ...sent, add_tags: sent.additional_tags, ticket_id: params.id });
      return json(200, showWritten(written, request, sent.metadata));
    },
  },
];
