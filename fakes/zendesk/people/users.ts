// Reading users.
import { z } from "zod";
import { unsupported } from "../../../world/failure.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation } from "../../contract/operation.ts";
import {
  countOf,
  indexed,
  type Listing,
  listed,
  offsetPage,
  type Page,
  pageOf,
  pagingFields,
} from "../paging.ts";
import { matcherFor } from "../search/match.ts";
import { parseQuery } from "../search/query.ts";
import { distinct, id, ids, listOf, texts } from "../values.ts";
import { checkBulkSize, found, parameterMissing } from "../wire/errors.ts";
import type { Exchange } from "../wire/exchange.ts";
import { countReply, onlyPage, paged, pageReply, type ReplyFormatter } from "../wire/pages.ts";
import { ok, route } from "../wire/route.ts";
import { pageSideLoads, sideLoads } from "../wire/side-loads.ts";
import { actingUser, callerFields, isMember, userByExternalId, userName } from "./directory.ts";
import { identitiesOf, showIdentity, showUser, USER_DEFAULTS } from "./shapes.ts";
import { folded, groups, isActive, organizations, ROLES, type User, users } from "./tables.ts";

const filterFields = {
  role: listOf(z.enum(ROLES)).optional(),
  external_id: z.string().optional(),
  organization_id: id.optional(),
  group_id: id.optional(),
};
type Filter = z.output<z.ZodObject<typeof filterFields>>;

function candidates(tx: Tx, { role, external_id, organization_id, group_id }: Filter): Listing<User> {
  if (organization_id !== undefined)
    return indexed(tx, users, "organization", [String(found(tx.get(organizations, organization_id)).id)]);
  if (external_id !== undefined) return indexed(tx, users, "external_id", [folded(external_id)]);
  if (group_id !== undefined || (role && !role.includes("end-user"))) return indexed(tx, users, "staff");
  return { ...indexed(tx, users, "active"), count: tx.count(users) - countOf(indexed(tx, users, "deleted")) };
}

function listingOf(tx: Tx, filter: Filter): Listing<User> {
  const { role, external_id, group_id } = filter;
  const group = group_id === undefined ? undefined : found(tx.get(groups, group_id));
  const keep = (user: User): boolean =>
    (!role || role.includes(user.role)) &&
    (!group || isMember(group, user)) &&
    (external_id === undefined || folded(user.external_id) === folded(external_id));
  const isFiltered = role || group || external_id !== undefined;
  return { ...candidates(tx, filter), sortedBy: ["id"], keep: isFiltered ? keep : undefined };
}

/** A row from a lagging index is not the user as they stand. */
function noted(tx: Tx, page: Page<User>): Page<User> {
  for (const user of page.rows) if (tx.get(users, user.id) === user) tx.noteRead(userName(user.id));
  return page;
}

const get = defineOperation({
  id: "zendesk.user.get",
  tool: "zendesk_get_user",
  writes: false,
  target: ["user_id"],
  source: "recording",
  unverified: [
    "`users/me` answers a wrong token as it does none, with an anonymous user. One report says 401",
  ],
  input: z.object({ user_id: id, ...callerFields }),
  run(tx, { user_id, ...caller }) {
    if (caller.anonymous) return null;
    const user = user_id === "me" ? actingUser(tx, caller) : found(tx.get(users, user_id));
    tx.noteRead(userName(user.id));
    return user;
  },
});

const list = defineOperation({
  id: "zendesk.user.list",
  writes: false,
  source: "specification",
  input: z.object({ ...filterFields, ...pagingFields }),
  run: (tx, input) => noted(tx, pageOf(tx, listingOf(tx, input), input)),
});

const count = defineOperation({
  id: "zendesk.user.count",
  writes: false,
  source: "SDK",
  input: z.object(filterFields),
  run: (tx, filter) => countOf(listingOf(tx, filter)),
});

const getMany = defineOperation({
  id: "zendesk.user.get_many",
  writes: false,
  source: "specification",
  input: z.object({ user_ids: ids.optional(), external_ids: texts.optional() }),
  run(tx, { user_ids, external_ids }) {
    const rows =
      user_ids?.map((one) => tx.get(users, one)) ?? external_ids?.map((one) => userByExternalId(tx, one));
    if (!rows) throw parameterMissing("ids");
    checkBulkSize(rows);
    return noted(tx, onlyPage(distinct(rows.flatMap((user) => user ?? []))));
  },
});

const search = defineOperation({
  id: "zendesk.user.search",
  writes: false,
  source: "specification",
  unverified: ["A bare word matches the start of a word", "A search by `external_id` never lags"],
  input: z.object({ query: z.string().optional(), external_id: z.string().optional(), ...pagingFields }),
  run(tx, { query, external_id, ...paging }) {
    if (paging.page_after ?? paging.page_before) throw unsupported("cursors in a search for Zendesk users");
    if (external_id) return noted(tx, offsetPage(tx, listingOf(tx, { external_id }), paging));
    if (!query) throw parameterMissing("query");
    const index = tx.searchIndex();
    // A whole email must not find the longer ones that start with it.
    const terms = parseQuery(tx, query).map((term) =>
      (term.key ?? "name") === "name" && !/@|\*$/.test(term.value)
        ? { ...term, value: `${term.value}*` }
        : term,
    );
    const fits = matcherFor(terms, index, tx.now);
    const rows = [...index.scan(users, "id")].filter((row) => isActive(row) && fits({ type: "user", row }));
    return noted(tx, offsetPage(tx, listed(rows), paging));
  },
});

const identities = defineOperation({
  id: "zendesk.user.identities",
  writes: false,
  target: ["user_id"],
  source: "specification",
  input: z.object({ user_id: id, ...pagingFields }),
  run: (tx, { user_id, ...paging }) =>
    pageOf(tx, listed(identitiesOf(found(tx.get(users, user_id)), tx)), paging),
});

const usersReply = pageReply("users", showUser, pageSideLoads("users"));

/** As recorded, `users/me` without valid credentials is a success, so it cannot be used to test them. */
const ANONYMOUS = {
  ...USER_DEFAULTS,
  id: null,
  url: null,
  name: "Anonymous user",
  email: null,
  role: "end-user",
};

function userReply(more: object): ReplyFormatter<User | null> {
  return (user, exchange) =>
    ok({
      user: { ...(user ? showUser(user, exchange) : ANONYMOUS), ...more },
      ...sideLoads(exchange, { users: user ? [user] : [] }),
    });
}

function roleIn(exchange: Exchange): { role?: string } {
  return { role: exchange.query("role[]") ?? exchange.query("role") };
}

export const userRoutes = [
  route("GET /users/:user_id", get, { reply: userReply({}) }),
  route("GET /users/me", get, {
    access: "anyone",
    forgivesBadCredentials: true,
    input: () => ({ user_id: "me" }),
    reply: userReply({ authenticity_token: "faultgate-dummy-authenticity-token" }),
  }),
  route(["GET /users", "GET /organizations/:organization_id/users", "GET /groups/:group_id/users"], list, {
    input: (exchange) => ({ ...paged("external_id")(exchange), ...roleIn(exchange) }),
    reply: usersReply,
  }),
  route("GET /users/count", count, { input: roleIn, reply: countReply }),
  route("GET /users/show_many", getMany, {
    input: (exchange) => ({ user_ids: exchange.query("ids"), ...exchange.pick("external_ids") }),
    reply: usersReply,
  }),
  route("GET /users/search", search, { input: paged("query", "external_id"), reply: usersReply }),
  route("GET /users/:user_id/identities", identities, {
    input: paged(),
    reply: pageReply("identities", showIdentity),
  }),
];
