// Only a ticket's requester can give it a satisfaction rating.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { forbidden, or404, recordInvalid } from "../../wire/errors.ts";
import { tableListing } from "../../wire/paging.ts";
import { paged, pageReply, rowReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { createOperation, listOperation, lookupRoute } from "../common/operations.ts";
import { defineTable, type Row, rowFormatter, timesNow } from "../common/rows.ts";
import { id, longId, secondsOf } from "../common/values.ts";
import { auditsOn, saveWithEvent } from "../history/audits.ts";
import { actingUser, callerFields } from "../people/directory.ts";
import { validateOpen } from "../tickets/save.ts";
import { type Audit, type Ticket, tickets } from "../tickets/tables.ts";

export const SCORES = ["offered", "unoffered", "good", "bad"] as const;
const SCORE_FILTER = /^((un)?offered|(received|good|bad)(_with(out)?_comment)?)$/;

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

const create = createOperation("zendesk.satisfaction_rating.create", {
  effects: [rated],
  source: "specification",
  unverified: ["Anyone but the requester gets a 403, and a ticket that is closed or was never solved a 422"],
  input: { ticket_id: id, ...ratingFields, ...callerFields },
  run(tx, { ticket_id, score, comment = null, on_behalf_of }) {
    const ticket = or404(tx.get(tickets, ticket_id));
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

const seconds = z.coerce.number().optional();

const list = listOperation("zendesk.satisfaction_rating.list", {
  source: "specification",
  unverified: ["Solving a ticket offers no rating"],
  input: {
    score: z.string().regex(SCORE_FILTER).optional(),
    start_time: seconds,
    end_time: seconds,
  },
  rows(tx, { score = "", start_time = 0, end_time = Number.POSITIVE_INFINITY }) {
    const [wanted, commented] = score.split("_");
    const keep = (rating: Rating): boolean =>
      (!wanted || rating.score === wanted || (wanted === "received" && !rating.score.endsWith("offered"))) &&
      (!commented || Boolean(rating.comment) === (commented === "with")) &&
      secondsOf(rating.created_at) >= start_time &&
      secondsOf(rating.created_at) <= end_time;
    return { ...tableListing(tx, ratings, "id"), keep };
  },
});

const formatRating = rowFormatter("satisfaction_ratings");

export const ratingRoutes = [
  route("POST /tickets/:ticket_id/satisfaction_rating", create, {
    access: "customers",
    input: (request) =>
      request.permit(request.wrapped("satisfaction_rating"), ratingFields, ["reason_code", "reason_id"]),
    reply: rowReply("satisfaction_rating", formatRating),
  }),
  route("GET /satisfaction_ratings", list, {
    input: paged("score", "start_time", "end_time"),
    reply: pageReply("satisfaction_ratings", formatRating),
  }),
  lookupRoute("satisfaction_rating", ratings, formatRating, { source: "SDK" }),
];
