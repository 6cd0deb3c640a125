import { z } from "zod";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import {
  findRecords,
  maybe,
  maybeText,
  type RequestWithoutBody,
  type TracedCall,
  type TracedEvent,
  type TraceReader,
} from "../../contract/traces.ts";
import { id } from "../resources/common/values.ts";
import { seedFrom } from "./seed.ts";
import { comment, ticket } from "./shapes.ts";

const event = z.object({
  id: maybeText,
  type: z.string().regex(/^(zen:event-type:|zendesk\.)/),
  detail: maybe(ticket),
  ticket: maybe(ticket),
});

function parseEvent(body: Fields, headers: Readonly<Record<string, string>>): TracedEvent | undefined {
  const { data } = event.safeParse(body);
  // A trigger's body is whatever its author wrote, so only the headers identify the delivery.
  if (!data) return "x-zendesk-webhook-id" in headers ? { id: signature(body) } : undefined;
  const delivered = { id: data.id ?? signature(body) };
  const target = data.detail ?? data.ticket;
  const [added] = findRecords(comment, body);
  if (target && data.type.endsWith("ticket.created")) {
    const { subject, tags, description = subject } = target;
    return { ...delivered, turn: { ticket: target.id, subject, tags, text: description } };
  }
  const isFromCustomer = added && added.is_public !== false && !added.author?.is_staff;
  if (!target || !isFromCustomer || !data.type.endsWith("ticket.comment_added")) return delivered;
  return { ...delivered, turn: { ticket: target.id, text: added.body } };
}

/** Guesses the turn: the customer's last words in the ticket that the agent went on to write to. */
function guessTurn(seen: readonly TracedCall[]): Fields | undefined {
  const onTickets = seen.filter(({ input }) => id.safeParse(input.ticket_id).success);
  const target = (onTickets.find(({ writes }) => writes) ?? onTickets[0])?.input.ticket_id;
  const seeded = seedFrom(seen, []).tickets.find((row) => String(row.id) === String(target));
  if (!seeded) return undefined;
  const isFromCustomer = ({ author_id }: { author_id?: unknown }): boolean =>
    author_id === undefined || author_id === (seeded.requester_id ?? author_id);
  const last = seeded.comments.findLast((row) => row.public !== false && isFromCustomer(row));
  return { ticket: seeded.id, text: last?.body ?? seeded.description ?? seeded.subject };
}

function guessBody({ path, args, text }: RequestWithoutBody): Fields | undefined {
  if (!/\/tickets(\/\w+)?(\.json)?$/.test(path)) return undefined;
  const { status, subject, priority } = args;
  return { ticket: { status, subject, priority, comment: { body: text, public: args.public } } };
}

export const reader: TraceReader = {
  targetFields: ["ticket_id"],
  seededOperations:
    /^zendesk\.(search|(ticket|user|group|organization)\.(get|get_many|list|search|comments))$/,
  parseEvent,
  guessTurn,
  seedFrom,
  guessBody,
};
