import { describe, expect, test } from "vitest";
import { send } from "../../support/send.ts";
import { idsOf, zendeskAccount } from "./account.ts";

const { reseed, zendesk, call, get, put, show, warnings, world } = await zendeskAccount();
const follow = async (url) => (await send("GET", url)).body;

test.each([
  ["type:ticket status<closed", [1, 2]],
  ["status:new status:closed", [1, 3]],
  ["type:ticket -tags:vip priority>normal", [2]],
  ['"billed twice" ord_7', [1]],
  ["type:ticket bill", []],
  ["type:ticket bill*", [1]],
  ["requester:mina@example.com", [1]],
  ["assignee:none status:new organization:acme", [1]],
  ["group:billing created<2025-03-02 created>2025-02-28", [2]],
  ["type:ticket created>24hours", [1, 3]],
  ["type:user mina", [100]],
  ["mina@example.com", [100]],
  ["type:ticket assignee_id:7 via:api", [2]],
  ["commenter:mina comment:ord_7 has_attachment:false", [1]],
  ["solved>1hour", [3]],
  ["type:ticket tags:vi* tags:other", [1]],
  ['tags:"vip other"', []],
  ["type:user role:agent group:billing", [7]],
  ["type:organization acme", [30]],
  ["type:group name:billing", [20]],
])("a search for %s finds %j", async (query, ids) => {
  const results = await zendesk.search.queryAll(query);
  expect(results.map(({ id }) => id).sort()).toEqual(ids);
  expect(results.every(({ result_type }) => result_type)).toBe(true);
});

test("a search is counted, sorted, exported and side-loaded", async () => {
  expect((await zendesk.search.showResultsCount("type:ticket")).result).toEqual({ count: 3 });
  expect(
    await get("/search?query=type:ticket status<closed&sort_by=priority&include=tickets(groups)"),
  ).toMatchObject({
    results: [{ id: 2 }, { id: 1 }],
    groups: [{ id: 20 }],
  });
  expect(idsOf(await zendesk.search.exportResults("status<closed", "ticket"))).toEqual([2, 1]);
  expect(await warnings()).toEqual([]);
});

test("what a search does not understand raises a warning", async () => {
  await get("/search?query=plan:gold OR created>yesterday");
  expect(await warnings()).toEqual(
    ['"plan"', "OR", '"yesterday"'].map((words) => expect.stringContaining(words)),
  );
});

test.each([
  ["/search?query=a&page[size]=5", 400, "page must be an integer"],
  ["/search?query=a&page=11", 422, "Search Response Limits"],
  ["/search/export?query=a", 400, "filter[type]"],
  ["/search/export?query=type:user&filter[type]=ticket", 400, "differs"],
  ["/incremental/tickets/cursor", 400, "start_time"],
  ["/incremental/tickets/cursor?cursor=nope", 400, "cursor"],
])("%s is refused", async (path, status, words) => {
  expect(await call("GET", path)).toMatchObject({
    status,
    body: { description: expect.stringContaining(words) },
  });
});

describe("an incremental export", () => {
  test("resumes with what has changed since, deletions included", async () => {
    const { result: start } = await zendesk.ticketexport.exportCursor(0);
    expect(start).toMatchObject({ tickets: { length: 3 }, end_of_stream: true });
    // The first ticket's stamp runs ahead of the clock, which must not hide the next change.
    for (const priority of ["low", "high", "low"]) await put(1, { priority });
    const second = await follow(start.after_url);
    await zendesk.tickets.delete(2);
    const third = await follow(second.after_url);
    expect([idsOf(second.tickets), third.tickets]).toMatchObject([[1], [{ id: 2, status: "deleted" }]]);
    expect(await follow(third.after_url)).toMatchObject({ tickets: [], after_url: third.after_url });
    expect(await warnings()).toEqual([expect.stringContaining("last minute")]);
  });

  test("by time never splits a second", async () => {
    expect(await get("/incremental/tickets?start_time=0&per_page=1")).toMatchObject({
      count: 3,
      end_of_stream: true,
    });
    expect((await get("/incremental/tickets?start_time=9999999999")).count).toBe(0);
  });

  test("holds users, organizations and ticket events", async () => {
    await put(1, { priority: "low", comment: { body: "On it" } });
    await zendesk.organizations.delete(30);
    expect((await zendesk.users.incremental(0)).at(-1)).toMatchObject({ id: 100, organization_id: null });
    expect(await zendesk.organizations.incremental(0)).toMatchObject([
      { id: 30, deleted_at: expect.any(String) },
    ]);
    const events = await zendesk.ticketevents.incremental(0);
    expect(events.map(({ ticket_id }) => ticket_id)).toEqual([2, 1, 3, 1]);
    expect(events[3].child_events).toMatchObject([
      { comment_present: true },
      { priority: "low", event_type: "Change" },
    ]);
    expect((await zendesk.ticketevents.incrementalInclude(0, "comment_events"))[3].child_events[0].body).toBe(
      "On it",
    );
  });
});

test("under stale_read, searches and exports miss new writes, and gets and lists do not", async () => {
  await reseed({}, [{ kind: "stale_read" }]);
  const { after_url } = await get("/incremental/tickets/cursor?start_time=0");
  await zendesk.tickets.create({
    ticket: { comment: { body: "kumquat" }, external_id: "k", requester: "ana@example.com" },
  });
  await put(1, { status: "pending", comment: { body: "kumquat" } });
  expect(await zendesk.search.queryAll("kumquat")).toEqual([]);
  expect(await zendesk.search.exportResults("kumquat", "ticket")).toEqual([]);
  expect(await zendesk.users.search({ query: "ana@example.com" })).toEqual([]);
  expect((await follow(after_url)).tickets).toEqual([]);
  expect(await zendesk.search.queryAll("tags:vip")).toMatchObject([{ id: 1, status: "new" }]);
  expect(world.calls.at(-1).read).toBeUndefined();
  expect([(await show(1)).status, idsOf((await get("/tickets?external_id=k")).tickets)]).toEqual([
    "pending",
    [4],
  ]);
});
