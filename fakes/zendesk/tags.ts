import { z } from "zod";
import { json } from "../http.ts";
import type { Route } from "../router.ts";
import { defineOperation, type Operation } from "../service.ts";
import { found } from "./errors.ts";
import { id, tickets } from "./tables.ts";
import { safeUpdateFields, tags, updated } from "./ticket-fields.ts";
import { get, TICKET_PATH } from "./ticket-reads.ts";
import { updateTicket } from "./ticket-rules.ts";
import { bodyOf } from "./ticket-writes.ts";
import { actorId } from "./users.ts";

function tagOperation(
  name: string,
  field: "tags" | "add_tags" | "remove_tags",
): Operation<unknown, string[]> {
  return defineOperation({
    id: `zendesk.ticket.${name}`,
    tool: `zendesk_${name}`,
    writes: true,
    target: ["ticket_id"],
    effects: [updated],
    input: z.object({ ticket_id: id, tags, ...safeUpdateFields }),
    run(tx, { ticket_id, tags: sent, ...safely }) {
      return updateTicket(tx, found(tx.get(tickets, ticket_id)), { ...safely, [field]: sent }, actorId(tx))
        .ticket.tags;
    },
  });
}

const add = tagOperation("add_tags", "add_tags");
const remove = tagOperation("remove_tags", "remove_tags");
const set = tagOperation("set_tags", "tags");
export const tagOperations = [add, remove, set];

function tagRoute(method: string, status: number, operation: Operation<unknown, string[]>): Route {
  return {
    method,
    path: `${TICKET_PATH}/tags`,
    answer(request, door, params) {
      const input = {
        tags: request.query.get("tags") ?? undefined,
        ...bodyOf(request, door),
        ticket_id: params.id,
      };
      return json(status, { tags: door.call(operation, input) });
    },
  };
}

export const tagRoutes: Route[] = [
  {
    method: "GET",
    path: `${TICKET_PATH}/tags`,
    answer: (_request, door, params) => json(200, { tags: door.call(get, { ticket_id: params.id }).tags }),
  },
  tagRoute("PUT", 200, add),
  tagRoute("POST", 201, set),
  // The specification says 204, but clients read the tags from the reply.
  tagRoute("DELETE", 200, remove),
];
