import { z } from "zod";
import type { Tables } from "../../../../world/state/table.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found } from "../../wire/errors.ts";
import { arrayListing, paginate, pagingFields, tableListing } from "../../wire/paging.ts";
import { oneReply, paged, pagedWith, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { getOperation } from "../common/lookups.ts";
import { type FormatContext, formatRow, type Row } from "../common/rows.ts";
import { derivedId, flag, id } from "../common/values.ts";
import { groupsOf } from "./directory.ts";
import { formatGroup } from "./format.ts";
import { groups, type User, users } from "./tables.ts";

const get = getOperation("group", groups, { source: "recording" });

const list = defineOperation({
  id: "zendesk.group.list",
  writes: false,
  source: "specification",
  unverified: ["Every group that is not deleted is assignable"],
  input: z.object({ user_id: id.optional(), exclude_deleted: flag.optional(), ...pagingFields }),
  run(tx, { user_id, exclude_deleted, ...paging }) {
    const user = user_id === undefined ? undefined : found(tx.get(users, user_id));
    const listing = user ? arrayListing(groupsOf(tx, user)) : tableListing(tx, groups, "id");
    if (exclude_deleted) listing.keep = (group) => !group.deleted;
    return paginate(tx, listing, paging);
  },
});

function membershipsOf(tables: Tables, user: User): Row[] {
  const userGroups = groupsOf(tables, user);
  return userGroups.map(({ id: group_id, created_at }) => ({
    id: derivedId("membership", user.id, group_id),
    user_id: user.id,
    group_id,
    default: group_id === (user.default_group_id ?? userGroups[0]?.id),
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
    return paginate(tx, arrayListing(rows.filter((row) => !group || row.group_id === group.id)), paging);
  },
});

function formatMembership(row: Row, context: FormatContext): Row {
  return formatRow(context, "group_memberships", {}, row);
}

const reply = pageReply("groups", formatGroup);

export const groupRoutes = [
  route("GET /groups/:group_id", get, { reply: oneReply("group", formatGroup) }),
  route(["GET /groups", "GET /users/:user_id/groups"], list, { input: paged("exclude_deleted"), reply }),
  route("GET /groups/assignable", list, { input: pagedWith({ exclude_deleted: true }), reply }),
  route(
    ["GET /group_memberships", "GET /users/:user_id/group_memberships", "GET /groups/:group_id/memberships"],
    memberships,
    { input: paged(), reply: pageReply("group_memberships", formatMembership) },
  ),
];
