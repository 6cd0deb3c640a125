// Only a ticket's requester can give it a satisfaction rating.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { forbidden, found, recordInvalid } from "../../wire/errors.ts";
import { paginate, pagingFields, tableListing } from "../../wire/paging.ts";
import { oneReply, paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { getOperation } from "../common/lookups.ts";
import { defineTable, type FormatContext, formatRow, type Row, timesNow } from "../common/rows.ts";
import { id, longId, secondsOf } from "../common/values.ts";
import { auditsOn, saveWithEvent } from "../history/audits.ts";
import { actingUser, callerFields } from "../people/directory.ts";
import { validateOpen } from "../tickets/save.ts";
import { type Audit, type Ticket, tickets } from "../tickets/tables.ts";

export const SCORES = ["offered", "unoffered", "good", "bad"] as const;

interface Rating extends Row {
  score: (typeof SCORES)[number];
  comment: string | null;
}

const ratings = defineTable<Rating>("satisfaction_ratings");
const ratingFields = { score: z.enum(["good", "bad"]), comment: z.string().nullish() };

const rated = defineEffect({
  kind: "zendesk.satisfaction_rating.create",
  data: z.object({ ticket_id: id, ...ratingFields }),
  internal: true,
});

/** Stores a rating, and gives it with the ticket that shows it. The caller saves the ticket. */
export function addRating(
  tx: Tx,
  ticket: Ticket,
  fields: Pick<Rating, "score"> & Partial<Rating>,
): [Ticket, Rating] {
  const { id: ticket_id, requester_id, assignee_id, group_id = null } = ticket;
  const about = { ticket_id, requester_id, assignee_id, group_id };
  const comment = fields.comment ?? null;
  const rating = tx.put(ratings, { id: longId(tx), ...timesNow(tx), ...about, ...fields, comment });
  return [{ ...ticket, satisfaction_rating: { id: rating.id, score: rating.score, comment } }, rating];
}

const create = defineOperation({
  id: "zendesk.satisfaction_rating.create",
  writes: true,
  target: ["ticket_id"],
  effects: [rated],
  source: "specification",
  unverified: ["Anyone but the requester gets a 403, and a ticket that is closed or was never solved a 422"],
  input: z.object({ ticket_id: id, ...ratingFields, ...callerFields }),
  run(tx, { ticket_id, score, comment = null, on_behalf_of }) {
    const ticket = found(tx.get(tickets, ticket_id));
    // When a turn gives a rating, the person is the customer.
    const user = actingUser(tx, {
      on_behalf_of: on_behalf_of ?? (tx.by === "person" ? ticket.requester_id : undefined),
    });
    if (user.id !== ticket.requester_id) throw forbidden();
    validateOpen(ticket);
    const solves = ({ changes }: Audit): boolean => changes.status?.to === "solved";
    if (ticket.status !== "solved" && !auditsOn(tx, ticket.id).some(solves))
      throw recordInvalid("ticket", "Ticket: must be solved before it is rated");
    const [next, rating] = addRating(tx, ticket, { score, comment });
    const { assignee_id } = ticket;
    saveWithEvent(tx, next, user.id, { type: "SatisfactionRating", score, assignee_id, body: comment });
    tx.emit(rated, { ticket_id, score, comment });
    return rating;
  },
});

const get = getOperation("satisfaction_rating", ratings, { source: "SDK" });

const seconds = z.coerce.number().optional();

const list = defineOperation({
  id: "zendesk.satisfaction_rating.list",
  writes: false,
  source: "specification",
  unverified: ["Solving a ticket offers no rating"],
  input: z.object({
    score: z
      .string()
      .regex(/^((un)?offered|(received|good|bad)(_with(out)?_comment)?)$/)
      .optional(),
    start_time: seconds,
    end_time: seconds,
    ...pagingFields,
  }),
  run(tx, { score = "", start_time = 0, end_time = Number.POSITIVE_INFINITY, ...paging }) {
    const [wanted, commented] = score.split("_");
    const keep = (rating: Rating): boolean =>
      (!wanted || rating.score === wanted || (wanted === "received" && !rating.score.endsWith("offered"))) &&
      (!commented || Boolean(rating.comment) === (commented === "with")) &&
      secondsOf(rating.created_at) >= start_time &&
      secondsOf(rating.created_at) <= end_time;
    return paginate(tx, { ...tableListing(tx, ratings, "id"), keep }, paging);
  },
});

function formatRating(rating: Rating, context: FormatContext): Row {
  return formatRow(context, "satisfaction_ratings", {}, rating);
}

const reply = oneReply("satisfaction_rating", formatRating);

export const ratingRoutes = [
  route("POST /tickets/:ticket_id/satisfaction_rating", create, {
    access: "customers",
    input: (request) =>
      request.permit(request.wrapped("satisfaction_rating"), ratingFields, ["reason_code", "reason_id"]),
    reply,
  }),
  route("GET /satisfaction_ratings", list, {
    input: paged("score", "start_time", "end_time"),
    reply: pageReply("satisfaction_ratings", formatRating),
  }),
  route("GET /satisfaction_ratings/:satisfaction_rating_id", get, { reply }),
];
