import { z } from "zod";
import { unsupported } from "../../../../world/failure.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { or404, parameterMissing } from "../../wire/errors.ts";
import {
  arrayListing,
  countRows,
  indexListing,
  type Listing,
  offsetPage,
  pagingFields,
} from "../../wire/paging.ts";
import { countReply, paged, pageReply, type ReplyFormatter } from "../../wire/replies.ts";
import { ok, route } from "../../wire/route.ts";
import type { RouteRequest } from "../../wire/route-request.ts";
import { pageSideLoads, sideLoads } from "../../wire/side-loads.ts";
import { createOperation, listOperation, noteReads } from "../common/operations.ts";
import { id, listOf, type Parsed } from "../common/values.ts";
import { createMatcher } from "../search/match.ts";
import { parseQuery } from "../search/query.ts";
import { actingUser, callerFields, isMember, userByExternalId, userName } from "./directory.ts";
import { formatIdentity, formatUser, identitiesOf, USER_DEFAULTS } from "./format.ts";
import { type RecordKind, showManyRoute } from "./records.ts";
import { foldCase, groups, isActive, organizations, ROLES, type User, users } from "./tables.ts";

const filterFields = {
  role: listOf(z.enum(ROLES)).optional(),
  external_id: z.string().optional(),
  organization_id: id.optional(),
  group_id: id.optional(),
};
type Filter = Parsed<typeof filterFields>;

/** Chooses the narrowest index for the filter. */
function candidates(tx: Tx, { role, external_id, organization_id, group_id }: Filter): Listing<User> {
  const organization =
    organization_id === undefined ? undefined : or404(tx.get(organizations, organization_id));
  if (organization) return indexListing(tx, users, "organization", [String(organization.id)]);
  if (external_id !== undefined) return indexListing(tx, users, "external_id", [foldCase(external_id)]);
  if (group_id !== undefined || (role && !role.includes("end-user"))) return indexListing(tx, users, "staff");
  const count = tx.count(users) - countRows(indexListing(tx, users, "deleted"));
  return { count, ...indexListing(tx, users, "active") };
}

function userListing(tx: Tx, filter: Filter): Listing<User> {
  const { role, external_id, group_id } = filter;
  const group = group_id === undefined ? undefined : or404(tx.get(groups, group_id));
  const keep = (user: User): boolean =>
    (!role || role.includes(user.role)) &&
    (!group || isMember(group, user)) &&
    (external_id === undefined || foldCase(user.external_id) === foldCase(external_id));
  const isFiltered = role || group || external_id !== undefined;
  return { ...candidates(tx, filter), sortedBy: ["id"], keep: isFiltered ? keep : undefined };
}

export const userKind: RecordKind<User> = {
  name: "user",
  table: users,
  recordName: userName,
  byExternalId: userByExternalId,
};

const get = createOperation("zendesk.user.get", {
  tool: "zendesk_get_user",
  source: "recording",
  unverified: [
    "`users/me` answers a wrong token as it does none, with an anonymous user. One report says 401",
  ],
  input: { user_id: id, ...callerFields },
  run(tx, { user_id, ...caller }) {
    if (caller.anonymous) return null;
    const user = user_id === "me" ? actingUser(tx, caller) : or404(tx.get(users, user_id));
    tx.noteRead(userName(user.id));
    return user;
  },
});

const list = listOperation("zendesk.user.list", {
  source: "specification",
  input: filterFields,
  recordName: userName,
  rows: userListing,
});

const count = createOperation("zendesk.user.count", {
  source: "SDK",
  input: filterFields,
  run: (tx, filter) => countRows(userListing(tx, filter)),
});

const search = createOperation("zendesk.user.search", {
  source: "specification",
  unverified: ["A bare word matches the start of a word", "A search by `external_id` never lags"],
  input: { query: z.string().optional(), external_id: z.string().optional(), ...pagingFields },
  run(tx, { query, external_id, ...paging }) {
    if (paging.page_after ?? paging.page_before) throw unsupported("cursors in a search for Zendesk users");
    if (external_id) return noteReads(tx, offsetPage(tx, userListing(tx, { external_id }), paging), userName);
    if (!query) throw parameterMissing("query");
    const index = tx.searchIndex();
    // A name matches by its start, but a whole email must not find the longer ones that start with it.
    const terms = parseQuery(tx, query);
    for (const term of terms)
      if ((term.key ?? "name") === "name" && !/@|\*$/.test(term.value)) term.value += "*";
    const matches = createMatcher(terms, index, tx.now);
    const rows = [...index.scan(users, "id")]
      .filter(isActive)
      .filter((row) => matches({ type: "user", row }));
    const page = offsetPage(tx, arrayListing(rows), paging);
    // A row from a lagging index is out of date, so it does not count as a read of the user.
    for (const user of page.rows) if (tx.get(users, user.id) === user) tx.noteRead(userName(user.id));
    return page;
  },
});

const identities = listOperation("zendesk.user.identities", {
  source: "specification",
  input: { user_id: id },
  rows: (tx, { user_id }) => arrayListing(identitiesOf(or404(tx.get(users, user_id)), tx)),
});

const usersReply = pageReply("users", formatUser, pageSideLoads("users"));

/** As recorded, `users/me` without valid credentials is a success, so it cannot be used to test them. */
const ANONYMOUS = {
  ...USER_DEFAULTS,
  id: null,
  url: null,
  name: "Anonymous user",
  email: null,
  role: "end-user",
};

function userReply(extraFields: object): ReplyFormatter<User | null> {
  return (user, request) =>
    ok({
      user: { ...(user ? formatUser(user, request) : ANONYMOUS), ...extraFields },
      ...sideLoads(request, { users: user ? [user] : [] }),
    });
}

function parseRole(request: RouteRequest): { role?: string } {
  return { role: request.query("role[]") ?? request.query("role") };
}

export const userRoutes = [
  route("GET /users/:user_id", get, { reply: userReply({}) }),
  route("GET /users/me", get, {
    access: "anyone",
    lenient: true,
    input: () => ({ user_id: "me" }),
    reply: userReply({ authenticity_token: "faultgate-dummy-authenticity-token" }),
  }),
  route(["GET /users", "GET /organizations/:organization_id/users", "GET /groups/:group_id/users"], list, {
    input: (request) => ({ ...paged("external_id")(request), ...parseRole(request) }),
    reply: usersReply,
  }),
  route("GET /users/count", count, { input: parseRole, reply: countReply }),
  showManyRoute(userKind, "specification", usersReply),
  route("GET /users/search", search, { input: paged("query", "external_id"), reply: usersReply }),
  route("GET /users/:user_id/identities", identities, {
    input: paged(),
    reply: pageReply("identities", formatIdentity),
  }),
];
