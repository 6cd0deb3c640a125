import { z } from "zod";
import { json } from "../../contract/http.ts";
import { defineOperation, type Operation } from "../../contract/operation.ts";
import { listed, pageOf, pagingFields } from "../paging.ts";
import { actorId } from "../people/directory.ts";
import { id, tags } from "../values.ts";
import { found } from "../wire/errors.ts";
import { paged, pageReply } from "../wire/pages.ts";
import { ok, type Route, route } from "../wire/route.ts";
import { updated } from "./effects.ts";
import { safeUpdateFields } from "./fields.ts";
import { getTicket } from "./reads.ts";
import { updateTicket } from "./rules.ts";
import { tickets } from "./tables.ts";

const bodyFields = { tags, ...safeUpdateFields };

function tagOperation(
  field: "tags" | "add_tags" | "remove_tags",
  ...doubts: string[]
): Operation<unknown, string[]> {
  const name = field === "tags" ? "set_tags" : field;
  return defineOperation({
    id: `zendesk.ticket.${name}`,
    tool: `zendesk_${name}`,
    writes: true,
    target: ["ticket_id"],
    effects: [updated],
    source: "specification",
    unverified: ["Tags are lower-cased and split at spaces", ...doubts],
    input: z.object({ ticket_id: id, ...bodyFields }),
    run: (tx, { ticket_id, tags: sent, ...safely }) =>
      updateTicket(tx, found(tx.get(tickets, ticket_id)), { ...safely, [field]: sent }, actorId(tx)).ticket
        .tags,
  });
}

function tagRoute(method: string, status: number, operation: Operation<unknown, string[]>): Route[] {
  return route(`${method} /tickets/:ticket_id/tags`, operation, {
    input: (exchange) => ({ ...exchange.pick("tags"), ...exchange.known(exchange.body(), bodyFields) }),
    reply: (held) => json(status, { tags: held }),
  });
}

const list = defineOperation({
  id: "zendesk.tag.list",
  writes: false,
  source: "specification",
  unverified: ["It counts tickets of any age, and is never out of date"],
  input: z.object(pagingFields),
  run(tx, paging) {
    const counts = new Map<string, number>();
    for (const ticket of tx.scan(tickets, "id"))
      for (const tag of ticket.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
    const rows = [...counts].map(([name, count]) => ({ name, count }));
    return pageOf(tx, listed(rows.sort((a, b) => b.count - a.count)), paging);
  },
});

export const tagRoutes = [
  route("GET /tickets/:ticket_id/tags", getTicket, { reply: (ticket) => ok({ tags: ticket.tags }) }),
  tagRoute("PUT", 200, tagOperation("add_tags")),
  tagRoute("POST", 201, tagOperation("tags")),
  tagRoute(
    "DELETE",
    200,
    tagOperation(
      "remove_tags",
      "It answers 200 with the tags, which clients read, and not the specified 204",
    ),
  ),
  route("GET /tags", list, { input: paged(), reply: pageReply("tags", (tag) => tag) }),
];
