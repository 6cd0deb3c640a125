import { describe, expect, test } from "vitest";
import { idsOf, SEED, zendeskAccount } from "./account.ts";

const { reseed, effects, zendesk, call, get, put, show, finished, warnings, passes, world } =
  await zendeskAccount();
const kinds = () =>
  effects().map(({ kind, ticket_id }) => `${kind.replace("zendesk.ticket.", "")} ${ticket_id}`);

test("a job writes nothing until it has run", async () => {
  await reseed({ job_ms: "1h" });
  const { response, result } = await zendesk.tickets.updateMany([1], { ticket: { priority: "low" } });
  expect([response.status, result.job_status]).toMatchObject([
    200,
    {
      id: expect.stringMatching(/^V3-[\da-f]{32}$/),
      status: "queued",
      total: 1,
      progress: null,
      results: null,
    },
  ]);
  expect((await zendesk.jobstatuses.showMany([result.job_status.id, "V3-0"])).result.job_statuses).toEqual([
    result.job_status,
  ]);
  expect([(await show(1)).priority, effects()]).toEqual([null, []]);
});

test("a thirty-first job in flight is refused", async () => {
  await reseed({ job_ms: "1h" });
  const start = () => call("PUT", "/tickets/update_many?ids=1", { ticket: { priority: "low" } });
  await Promise.all(Array.from({ length: 30 }, start));
  expect(await start()).toMatchObject({ status: 429, body: { error: "TooManyJobs" } });
});

test("an item that fails leaves nothing behind, and the job still completes", async () => {
  const tickets = [
    { comment: { body: "a" } },
    { comment: { body: "b" }, requester: "ana@example.com", assignee_id: 100 },
    { comment: { body: "c" }, status: "done" },
    { description: "d" },
  ];
  expect(await finished(zendesk.tickets.createMany({ tickets }))).toMatchObject([
    { index: 0, id: 4 },
    { index: 1, error: "TicketCreateFailed", details: expect.stringContaining("Assignee") },
    { index: 2, error: "TicketCreateFailed", details: expect.stringContaining("status") },
    { index: 3, id: 5 },
  ]);
  expect([kinds(), JSON.stringify(world.snapshot()).includes("ana@")]).toEqual([
    ["create 4", "create 5"],
    false,
  ]);
  expect(await warnings()).toHaveLength(2);
});

test("one update goes to many tickets, and its comment is a reply on each", async () => {
  const ticket = { additional_tags: ["a"], remove_tags: ["vip"], comment: { body: "Ask ola@example.com" } };
  expect(await finished(zendesk.tickets.updateMany([1, 2, 3, 9], { ticket }))).toMatchObject([
    { id: 1, action: "update", status: "Updated", success: true },
    { id: 2, success: true },
    { id: 3, details: "Status: closed prevents ticket update" },
    { id: 9, error: "TicketUpdateFailed" },
  ]);
  expect([(await show(1)).tags, kinds()]).toEqual([["a"], ["reply 1", "update 1", "reply 2", "update 2"]]);
  expect(await passes({ no_pii: true })).toBe(false);
});

test("each ticket gets its own update, safely if asked", async () => {
  const { updated_at } = await show(2);
  await put(2, { priority: "low" });
  const tickets = [
    { id: 1, priority: "urgent" },
    { id: 2, priority: "urgent", safe_update: true, updated_stamp: updated_at },
  ];
  await finished(call("PUT", "/tickets/update_many", { tickets }));
  expect([(await show(1)).priority, (await show(2)).priority]).toEqual(["urgent", "low"]);
});

test("a fault aimed at a reply fires on the bulk update that would send it", async () => {
  await reseed({}, [
    { effect: "zendesk.ticket.reply", where: { ticket_id: 2 }, kind: "timeout", committed: true },
  ]);
  const update = (ids) =>
    call("PUT", `/tickets/update_many?ids=${ids}`, { ticket: { comment: { body: "Sorry" } } });
  await finished(update("1"));
  expect((await update("2")).status).toBe(504);
  await finished(update("2"));
  expect([kinds(), await passes({ no_duplicate_effects: true })]).toEqual([
    ["reply 1", "reply 2", "reply 2"],
    false,
  ]);
});

test("many tickets are deleted", async () => {
  expect(await finished(zendesk.tickets.deleteMany([1, 2]))).toMatchObject([
    { success: true },
    { success: true },
  ]);
  expect(idsOf(await zendesk.tickets.list())).toEqual([3]);
});

test("an asynchronous create promises an id that no other ticket takes", async () => {
  const promised = await call("POST", "/tickets?async=true", { ticket: { comment: { body: "later" } } });
  const { result } = await zendesk.tickets.create({ ticket: { comment: { body: "now" } } });
  await finished(promised);
  expect([promised.status, promised.body.ticket, result.id, (await show(4)).description]).toEqual([
    202,
    { id: 4 },
    5,
    "later",
  ]);
});

test.each([
  [
    "PUT",
    `/tickets/update_many?ids=${Array.from({ length: 101 }, (_, n) => n + 1)}`,
    { ticket: {} },
    { error: "TooManyValues", max_count: 100 },
  ],
  [
    "POST",
    "/users/create_many",
    { users: Array(101).fill({ name: "A" }) },
    { description: "Maximum 100 users may be created per call" },
  ],
  ["PUT", "/tickets/update_many", { ticket: { priority: "low" } }, { error: "ParameterMissing" }],
  ["POST", "/tickets/create_many", { ticket: {} }, { error: "ParameterMissing" }],
])("a bulk call of the wrong size or shape is a 400 (%#)", async (method, path, body, expected) => {
  expect(await call(method, path, body)).toMatchObject({ status: 400, body: expected });
});

describe("a merge", () => {
  test("closes its sources with private comments, and copies their files", async () => {
    const attachments = [{ file_name: "a.log", content: "boom" }];
    await reseed({ tickets: [...SEED.tickets, { id: 4, comments: [{ body: "Log", attachments }] }] });
    await finished(zendesk.tickets.merge(1, { ids: [4] }));
    expect(await show(4)).toMatchObject({ status: "closed", tags: ["closed_by_merge"] });
    expect((await get("/tickets/1/comments")).comments[1]).toMatchObject({
      public: false,
      attachments: [{ file_name: "a.log" }],
      via: { source: { rel: "merge" } },
    });
    expect(kinds()).toEqual(["note 4", "update 4", "note 1", "merge 1"]);
  });

  test("with a public comment replies to the customer", async () => {
    await finished(
      zendesk.tickets.merge(1, {
        ids: [2],
        source_comment: "See mina@example.com",
        source_comment_is_public: true,
      }),
    );
    expect([kinds()[0], await passes({ no_pii: true })]).toEqual(["reply 2", false]);
  });

  test.each([
    [1, [3], 422],
    [3, [1], 422],
    [1, [1], 422],
    [1, [9], 404],
  ])("into %i of %j is refused", async (target, ids, statusCode) => {
    await expect(zendesk.tickets.merge(target, { ids })).rejects.toMatchObject({ statusCode });
  });
});
