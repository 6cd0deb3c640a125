import { z } from "zod";
import type { Tables } from "../../../world/state/table.ts";
import { defineOperation } from "../../contract/operation.ts";
import { getOperation } from "../lookups.ts";
import { listed, pageOf, pagingFields, whole } from "../paging.ts";
import { type Row, shown } from "../rows.ts";
import { derivedId, flag, id } from "../values.ts";
import { found } from "../wire/errors.ts";
import { oneReply, paged, pageReply, pagingOf } from "../wire/pages.ts";
import { route } from "../wire/route.ts";
import { groupsOf } from "./directory.ts";
import { showGroup } from "./shapes.ts";
import { groups, type User, users } from "./tables.ts";

const get = getOperation("group", groups, { source: "recording" });

const list = defineOperation({
  id: "zendesk.group.list",
  writes: false,
  source: "specification",
  unverified: ["Every group that is not deleted is assignable"],
  input: z.object({ user_id: id.optional(), exclude_deleted: flag.optional(), ...pagingFields }),
  run(tx, { user_id, exclude_deleted, ...paging }) {
    const listing =
      user_id === undefined ? whole(tx, groups, "id") : listed(groupsOf(tx, found(tx.get(users, user_id))));
    return pageOf(tx, { ...listing, keep: exclude_deleted ? (group) => !group.deleted : undefined }, paging);
  },
});

function membershipsOf(tables: Tables, user: User): Row[] {
  const theirs = groupsOf(tables, user);
  return theirs.map(({ id: group_id, created_at }) => ({
    id: derivedId("membership", user.id, group_id),
    user_id: user.id,
    group_id,
    default: group_id === (user.default_group_id ?? theirs[0]?.id),
    created_at,
    updated_at: created_at,
  }));
}

const memberships = defineOperation({
  id: "zendesk.group.memberships",
  writes: false,
  source: "specification",
  input: z.object({ user_id: id.optional(), group_id: id.optional(), ...pagingFields }),
  run(tx, { user_id, group_id, ...paging }) {
    const group = group_id === undefined ? undefined : found(tx.get(groups, group_id));
    const staff = user_id === undefined ? [...tx.scan(users, "staff")] : [found(tx.get(users, user_id))];
    const rows = staff.flatMap((user) => membershipsOf(tx, user));
    return pageOf(tx, listed(rows.filter((row) => !group || row.group_id === group.id)), paging);
  },
});

const reply = pageReply("groups", showGroup);

export const groupRoutes = [
  route("GET /groups/:group_id", get, { reply: oneReply("group", showGroup) }),
  route(["GET /groups", "GET /users/:user_id/groups"], list, { input: paged("exclude_deleted"), reply }),
  route("GET /groups/assignable", list, {
    input: (exchange) => ({ ...pagingOf(exchange), exclude_deleted: true }),
    reply,
  }),
  route(
    ["GET /group_memberships", "GET /users/:user_id/group_memberships", "GET /groups/:group_id/memberships"],
    memberships,
    {
      input: paged(),
      reply: pageReply("group_memberships", (row, site) => shown(site, "group_memberships", {}, row)),
    },
  ),
];
