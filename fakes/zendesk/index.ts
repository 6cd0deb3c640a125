import { z } from "zod";
import { unsupported } from "../../world/failure.ts";
import { describeRequest } from "../http.ts";
import { Router } from "../router.ts";
import { keyedBy } from "../seeding.ts";
import { defineService } from "../service.ts";
import { refuse } from "./errors.ts";
import { search, searchRoutes } from "./search.ts";
import { AGENT_EMAIL, plant, zendeskSeed } from "./seed.ts";
import { showComment, showTicket, showUser } from "./shapes.ts";
import { commentsOn, tickets, users } from "./tables.ts";
import { tagOperations, tagRoutes } from "./tags.ts";
import { storedFields } from "./ticket-fields.ts";
import { get, list, listComments, ticketReadRoutes } from "./ticket-reads.ts";
import { addComment, create, ticketWriteRoutes, update } from "./ticket-writes.ts";
import { play, SUBDOMAIN, turnFields } from "./turn.ts";
import { getUser, userRoutes } from "./users.ts";

const { status, priority, type } = storedFields;
const API = "/api/v2";
const router = new Router([
  ...ticketReadRoutes,
  ...ticketWriteRoutes,
  ...tagRoutes,
  ...searchRoutes,
  ...userRoutes,
]);

export const zendesk = defineService({
  name: "zendesk",
  seed: zendeskSeed,
  turnFields,
  credentials: {
    ZENDESK_SUBDOMAIN: SUBDOMAIN,
    ZENDESK_EMAIL: AGENT_EMAIL,
    ZENDESK_API_TOKEN: "faultgate-dummy-zendesk-token",
    ZENDESK_WEBHOOK_SECRET: "faultgate-dummy-zendesk-webhook-secret",
  },
  open: (seed) => ({
    hosts: ["zendesk.com", "*.zendesk.com"],
    operations: [list, get, listComments, create, update, addComment, ...tagOperations, search, getUser],
    state: {
      tickets: (tables) =>
        keyedBy(
          [...tables.scan(tickets, "id")].map((ticket) => ({
            ...showTicket(ticket),
            id: ticket.id,
            comments: [...commentsOn(tables, ticket.id)].map(showComment),
          })),
          (ticket) => ticket.id,
        ),
      users: (tables) =>
        keyedBy(
          [...tables.scan(users, "id")].map((user) => showUser(user)),
          (user) => String(user.id),
        ),
    },
    stateShapes: { tickets: z.looseObject({ status, priority, type }), users: z.looseObject({}) },
    plant: (tx) => plant(tx, seed),
    answer(request, door) {
      const path = request.path.slice(API.length).replace(/\.json$/, "");
      const found = request.path.startsWith(`${API}/`) ? router.find(request.method, path) : undefined;
      if (!found) throw unsupported(`the Zendesk route ${describeRequest(request)}`);
      return found.route.answer(request, door, found.params);
    },
    refuse,
    ownsPath: (_method, path) => path.startsWith(`${API}/`),
    contacts: (tables) =>
      [...tables.scan(users, "id")]
        .filter((user) => user.role === "end-user")
        .flatMap((user) => [user.email ?? [], user.phone ?? []].flat()),
    play,
  }),
});
