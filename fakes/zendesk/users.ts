import { z } from "zod";
import { first, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { json } from "../http.ts";
import type { Route } from "../router.ts";
import { nameFromEmail } from "../seeding.ts";
import { defineOperation } from "../service.ts";
import { found } from "./errors.ts";
import { showUser } from "./shapes.ts";
import { sideLoads } from "./side-loads.ts";
import { account, type Id, id, longId, stamp, type User, users } from "./tables.ts";

const COLLEAGUE = { name: "Sam Colleague", email: "colleague@example.com", role: "agent" } as const;

export function addUser(tx: Tx, fields: Partial<User>): User {
  const { email = null, name = email ? nameFromEmail(email) : "Customer" } = fields;
  const at = stamp(tx.now);
  const defaults = { phone: null, role: "end-user", created_at: at, updated_at: at } as const;
  return tx.put(users, { ...defaults, ...fields, id: fields.id ?? longId(tx), name, email });
}

export function userByEmail(tables: Tables, email: string): User | undefined {
  return first(tables.scan(users, "email", { prefix: [email.toLowerCase()] }));
}

export function agentUserId(tables: Tables): Id {
  return tables.get(account, "account")?.agent_user_id ?? 1;
}

/** Who a write is from: the API's own user, or a human colleague when a turn performs it. */
export function actorId(tx: Tx): Id {
  if (tx.by !== "person") return agentUserId(tx);
  return (userByEmail(tx, COLLEAGUE.email) ?? addUser(tx, COLLEAGUE)).id;
}

export const getUser = defineOperation({
  id: "zendesk.user.get",
  tool: "zendesk_get_user",
  writes: false,
  target: ["user_id"],
  input: z.object({ user_id: id }),
  run: (tx, { user_id }) => found(tx.get(users, user_id === "me" ? agentUserId(tx) : user_id)),
});

export const userRoutes: Route[] = [
  {
    method: "GET",
    // These words are routes of their own at the vendor, not ids.
    path: "/users/:id(^(?!search$|show_many$|autocomplete$|count$)[^/]+$)",
    answer(request, door, params) {
      const user = door.call(getUser, { user_id: params.id });
      return json(200, { user: showUser(user, request.origin), ...sideLoads(request, door.tables, [user]) });
    },
  },
];
