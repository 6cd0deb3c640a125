import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { first } from "../../../world/state/table.ts";
import { json, type Reply } from "../../contract/http.ts";
import { defineOperation } from "../../contract/operation.ts";
import { accountOf } from "../account.ts";
import { defineJob, itemsOf, JOB_DOUBTS, jobReply, updatedRow } from "../jobs.ts";
import { tickets } from "../tickets/tables.ts";
import { id, ids, texts } from "../values.ts";
import { forbidden, found } from "../wire/errors.ts";
import type { Exchange } from "../wire/exchange.ts";
import { oneReply } from "../wire/pages.ts";
import { route } from "../wire/route.ts";
import { userByEmail, userByExternalId } from "./directory.ts";
import { showUser } from "./shapes.ts";
import { type User, users } from "./tables.ts";
import {
  createUser,
  deleteUser,
  updateUser,
  userCreated,
  userDeleted,
  userUpdated,
  userWrite,
} from "./user-rules.ts";

const DOUBTS = ["The wording and inner codes of each 422", "Any key is taken in `user_fields`"];
const withId = userWrite.extend({ id: id.optional() });

const create = defineOperation({
  id: "zendesk.user.create",
  writes: true,
  effects: [userCreated],
  source: "recording",
  unverified: [...DOUBTS, "A user is not put into an organization by their email's domain"],
  input: userWrite,
  run: createUser,
});

const update = defineOperation({
  id: "zendesk.user.update",
  writes: true,
  target: ["user_id"],
  effects: [userUpdated],
  source: "specification",
  unverified: DOUBTS,
  input: userWrite.extend({ user_id: id }),
  run: (tx, { user_id, ...write }) => updateUser(tx, found(tx.get(users, user_id)), write),
});

const upsert = defineOperation({
  id: "zendesk.user.create_or_update",
  writes: true,
  effects: [userCreated, userUpdated],
  source: "specification",
  unverified: ["`external_id` is tried before `email`"],
  input: withId,
  run(tx, { id: userId, ...write }) {
    const known =
      (userId && tx.get(users, userId)) ||
      (write.external_id && userByExternalId(tx, write.external_id)) ||
      (write.email && userByEmail(tx, write.email));
    return { isNew: !known, user: known ? updateUser(tx, known, write) : createUser(tx, write) };
  },
});

const remove = defineOperation({
  id: "zendesk.user.delete",
  writes: true,
  target: ["user_id"],
  effects: [userDeleted],
  source: "recording",
  unverified: [
    "A user with tickets that are not closed is deleted, with a warning",
    "Deleting oneself is a 403",
  ],
  input: z.object({ user_id: id }),
  run(tx, { user_id }) {
    if (user_id === accountOf(tx).agent_user_id) throw forbidden();
    const requested = tx.scan(tickets, "requester_id status", { prefix: [String(user_id)] });
    if ((first(requested)?.status ?? "closed") !== "closed")
      tx.warn("a Zendesk user was deleted though a ticket of theirs is not closed; Zendesk may answer 422");
    return deleteUser(tx, found(tx.get(users, user_id)));
  },
});

const createJob = defineJob({
  name: "create_users",
  job_type: "Bulk Create User",
  error: "UserCreateFailed",
  tooMany: "Maximum 100 users may be created per call",
  effects: [userCreated],
  item: userWrite,
  perform: (tx, write) => ({ id: createUser(tx, write).id, status: "Created" }),
});

const updateJob = defineJob({
  name: "update_users",
  job_type: "Bulk Update User",
  error: "UserUpdateFailed",
  effects: [userUpdated],
  item: withId,
  perform(tx, { id: userId, ...write }) {
    const user = userId === undefined ? userByExternalId(tx, write.external_id ?? "") : tx.get(users, userId);
    return updatedRow(updateUser(tx, found(user), write).id);
  },
});

export const userJobs = [createJob, updateJob];

const createMany = defineOperation({
  id: "zendesk.user.create_many",
  writes: true,
  effects: createJob.effects,
  source: "recording",
  unverified: JOB_DOUBTS,
  input: z.object({ users: itemsOf(userWrite.shape) }),
  run: (tx, input) => createJob.start(tx, input.users),
});

const updateMany = defineOperation({
  id: "zendesk.user.update_many",
  writes: true,
  effects: updateJob.effects,
  source: "recording",
  unverified: JOB_DOUBTS,
  input: userWrite.extend({
    user_ids: ids.optional(),
    external_ids: texts.optional(),
    users: itemsOf(withId.shape).optional(),
  }),
  run: (tx, { users: each, user_ids, external_ids = [], ...write }) =>
    updateJob.start(
      tx,
      each ??
        user_ids?.map((one) => ({ ...write, id: one })) ??
        external_ids.map((external_id) => ({ ...write, external_id })),
    ),
});

function userIn(exchange: Exchange, sent: Fields = exchange.wrapped("user")): Fields {
  return exchange.known(sent, withId.shape, ["identities", "organization", "remote_photo_url"]);
}

function usersIn(exchange: Exchange): Fields {
  return { users: exchange.wrappedList("users").map((one) => userIn(exchange, one)) };
}

function savedReply({ user, isNew }: { user: User; isNew: boolean }, exchange: Exchange): Reply {
  const shown = showUser(user, exchange);
  return json(isNew ? 201 : 200, { user: shown }, { location: String(shown.url) });
}

export const userWriteRoutes = [
  route("POST /users", create, {
    input: userIn,
    reply: (user, exchange) => savedReply({ user, isNew: true }, exchange),
  }),
  route("POST /users/create_or_update", upsert, { input: userIn, reply: savedReply }),
  route("PUT /users/:user_id", update, { input: userIn, reply: oneReply("user", showUser) }),
  // As recorded, this is a 200 with the user, unlike other deletions.
  route("DELETE /users/:user_id", remove, { reply: oneReply("user", showUser) }),
  route("POST /users/create_many", createMany, { input: usersIn, reply: jobReply }),
  route("PUT /users/update_many", updateMany, {
    input(exchange) {
      const chosen = { user_ids: exchange.query("ids"), ...exchange.pick("external_ids") };
      return exchange.body().users ? usersIn(exchange) : { ...userIn(exchange), ...chosen };
    },
    reply: jobReply,
  }),
];
