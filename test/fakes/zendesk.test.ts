import { beforeEach, describe, expect, test } from "vitest";
import { behindGateway, send } from "../support/behind.ts";

const { reset, effects, report, world, control, zendesk, urls } = await behindGateway();
const API = "https://acme.zendesk.com/api/v2";
const put = (id, ticket) => send("PUT", `${API}/tickets/${id}`, { ticket });
const show = async (id) => (await zendesk.tickets.show(id)).result;

const seed = {
  zendesk: {
    users: [
      { id: 100, name: "Mina Okafor", email: "mina@example.com", organization_id: 30 },
      { id: 7, name: "Lee Agent", email: "lee@example.com", role: "agent" },
    ],
    groups: [{ id: 20, name: "Billing" }],
    organizations: [{ id: 30, name: "Acme" }],
    tickets: [
      {
        id: 1,
        subject: "Billed twice",
        requester_id: 100,
        tags: ["vip"],
        comments: ["Order ord_7 was billed twice"],
      },
      {
        id: 2,
        subject: "Late parcel",
        status: "pending",
        priority: "high",
        assignee_id: 7,
        group_id: 20,
        external_id: "x2",
        created_at: "2025-03-01T10:00:00Z",
      },
      { id: 3, subject: "Old", status: "closed", requester: { name: "Ola", email: "ola@example.com" } },
    ],
  },
};
beforeEach(() => reset(seed));

describe("creating a ticket", () => {
  const ticket = {
    subject: "Help",
    comment: { body: "a < b" },
    requester: { name: "Ana", email: "ana@example.com" },
    tags: ["A b"],
  };

  test("gives the vendor's shape, and makes an unknown requester", async () => {
    const { result } = await zendesk.tickets.create({ ticket });
    expect(result).toMatchObject({
      id: 4,
      url: `${API}/tickets/4.json`,
      status: "new",
      description: "a < b",
      priority: null,
      tags: ["a", "b"],
      via: { channel: "api" },
    });
    expect(result.created_at).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    expect((await zendesk.users.show(result.requester_id)).result).toMatchObject({
      name: "Ana",
      role: "end-user",
    });
    expect(await zendesk.tickets.getComments(4)).toMatchObject([
      { type: "Comment", public: true, html_body: expect.stringContaining("a &lt; b") },
    ]);
    expect(effects()).toEqual([
      {
        kind: "zendesk.ticket.create",
        ticket_id: 4,
        subject: "Help",
        body: "a < b",
        public: true,
        requester_email: "ana@example.com",
        tags: ["a", "b"],
        priority: null,
        external_id: null,
      },
    ]);
  });

  test("honours an idempotency key, and refuses it with other input", async () => {
    const create = (fields) =>
      send("POST", `${API}/tickets.json`, { ticket: fields }, { "idempotency-key": "k" });
    const replies = [
      await create(ticket),
      await create(ticket),
      await create({ ...ticket, subject: "Other" }),
    ];
    expect(
      replies.map(({ status, headers, body }) => [
        status,
        headers.get("x-idempotency-lookup"),
        body.ticket?.id ?? body.error,
      ]),
    ).toEqual([
      [201, "miss", 4],
      [201, "hit", 4],
      [400, null, "IdempotentRequestError"],
    ]);
    expect(effects()).toHaveLength(1);
  });

  test("that is refused leaves no requester behind", async () => {
    const before = world.snapshot();
    expect((await send("POST", `${API}/tickets`, { ticket: { ...ticket, assignee_id: 100 } })).status).toBe(
      422,
    );
    expect(world.snapshot()).toEqual(before);
  });
});

describe("updating a ticket", () => {
  test("emits a reply and the changes, and audits both", async () => {
    const { body } = await put(1, {
      status: "pending",
      assignee_id: 7,
      comment: { body: "On it" },
      unknown_key: 1,
    });
    expect(body.audit.events).toMatchObject([
      { type: "Comment", body: "On it", public: true },
      { type: "Change", field_name: "status", previous_value: "new", value: "pending" },
      { type: "Change", field_name: "assignee_id", previous_value: null, value: "7" },
    ]);
    expect(effects()).toEqual([
      {
        kind: "zendesk.ticket.reply",
        ticket_id: 1,
        body: "On it",
        public: true,
        comment_id: body.audit.events[0].id,
      },
      {
        kind: "zendesk.ticket.update",
        ticket_id: 1,
        status: "pending",
        tags: ["vip"],
        changes: { status: { from: "new", to: "pending" }, assignee_id: { from: null, to: 7 } },
      },
    ]);
  });

  test("by sending the whole ticket back changes nothing", async () => {
    const before = await show(2);
    await zendesk.tickets.update(2, { ticket: before });
    expect([await show(2), effects()]).toEqual([before, []]);
  });

  test("with tags replaces them, while the tag routes add, set and remove", async () => {
    await put(1, { tags: ["a"] });
    await zendesk.tickets.addTags(1, { tags: ["b"] });
    expect((await show(1)).tags).toEqual(["a", "b"]);
    await zendesk.tickets.updateTags(1, { tags: ["c", "d"] });
    await send("DELETE", `${API}/tickets/1/tags`, { tags: ["c"] });
    expect((await send("GET", `${API}/tickets/1/tags`)).body).toEqual({ tags: ["d"] });
    expect(
      world.calls.filter((call) => call.landed).map(({ op }) => op.replace("zendesk.ticket.", "")),
    ).toEqual(["update", "add_tags", "set_tags", "remove_tags"]);
  });

  test("where the vendor is uncertain, works and warns", async () => {
    await put(1, { additional_tags: ["x"], status: "solved" });
    expect(await show(1)).toMatchObject({ tags: ["vip", "x"], assignee_id: 1 });
    expect((await report()).warnings).toEqual([
      expect.stringContaining("additional_tags"),
      expect.stringContaining("no assignee"),
    ]);
  });

  test("with a stale stamp is a conflict, even within one second", async () => {
    const { updated_at } = await show(1);
    const safely = (priority) => put(1, { priority, safe_update: true, updated_stamp: updated_at });
    expect((await safely("low")).status).toBe(200);
    expect(await safely("high")).toMatchObject({ status: 409, body: { error: "UpdateConflict" } });
    expect((await show(1)).priority).toBe("low");
  });

  test("by assigning it opens it", async () => {
    expect((await put(1, { assignee_email: "lee@example.com" })).body.ticket).toMatchObject({
      status: "open",
      assignee_id: 7,
    });
  });

  test.each([
    [
      3,
      { comment: { body: "a" } },
      422,
      { details: { status: [{ description: "Status: closed prevents ticket update" }] } },
    ],
    [
      2,
      { priority: null, comment: { body: "a" } },
      422,
      { details: { priority: [{ description: "Priority: cannot be reset" }] } },
    ],
    [1, { status: "done" }, 422, { error: "RecordInvalid" }],
    [1, { group_id: 21 }, 422, { error: "RecordInvalid" }],
    [1, undefined, 400, { error: "ParameterMissing" }],
    [9, {}, 404, { error: "RecordNotFound", description: "Not found" }],
  ])("%i with %j is refused", async (id, fields, status, body) => {
    expect(await put(id, fields)).toMatchObject({ status, body });
    expect(effects()).toEqual([]);
  });
});

describe("lists", () => {
  const many = {
    zendesk: { tickets: Array.from({ length: 250 }, (_, index) => ({ subject: `t${index}` })) },
  };

  test("are walked exactly once by the SDK's cursor pager, and by offset", async () => {
    await reset(many);
    const ids = many.zendesk.tickets.map((_, index) => index + 1);
    expect((await zendesk.tickets.list()).map(({ id }) => id)).toEqual(ids);
    const last = (await send("GET", `${API}/tickets?page=3`)).body;
    expect(last).toMatchObject({ count: 250, next_page: null, previous_page: `${API}/tickets.json?page=2` });
    expect(last.tickets.map(({ id }) => id)).toEqual(ids.slice(200));
  });

  test("go backwards, and link to where they were asked", async () => {
    const first = (await send("GET", `${urls.zendesk}/api/v2/tickets?page[size]=2&sort=-id`)).body;
    expect(first).toMatchObject({ tickets: [{ id: 3 }, { id: 2 }], meta: { has_more: true } });
    const second = (await send("GET", first.links.next)).body;
    expect(second).toMatchObject({
      tickets: [{ id: 1 }],
      meta: { has_more: false },
      links: { next: expect.stringContaining(urls.zendesk) },
    });
    expect((await send("GET", second.links.prev)).body.tickets).toEqual(first.tickets);
  });

  test("filter by external id and side-load users", async () => {
    const { body } = await send("GET", `${API}/tickets?external_id=x2&include=users`);
    expect(body.tickets).toMatchObject([{ id: 2 }]);
    expect(body.users.map(({ name }) => name)).toEqual(["Customer", "Lee Agent"]);
  });
});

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
])("a search for %s finds %j", async (query, ids) => {
  const results = await zendesk.search.queryAll(query);
  expect(results.map(({ id }) => id).sort()).toEqual(ids);
  expect(results.every(({ result_type }) => result_type)).toBe(true);
});

test("a customer's turn reopens their ticket, and is not the agent's effect", async () => {
  const { event } = await control("turn", { ticket: 2, text: "Any news?" });
  expect(event).toMatchObject({
    type: "zendesk.ticket.comment_added",
    ticket_id: 2,
    ticket: { status: "open" },
    comment: { body: "Any news?" },
  });
  expect([(await show(2)).status, effects()]).toEqual(["open", []]);
});

test.each([
  ["GET", "/macros.json", undefined, "GET acme.zendesk.com/api/v2/macros.json"],
  ["GET", "/tickets/show_many?ids=1", undefined, "/tickets/show_many"],
  ["GET", "/users/search?query=a", undefined, "/users/search"],
  ["GET", "/tickets/1?include=metric_sets", undefined, "metric_sets"],
  ["GET", "/search?query=via:mail", undefined, '"via"'],
  ["PUT", "/tickets/1", { ticket: { macro_id: 5 } }, "macro_id"],
])("%s %s is refused by name", async (method, path, body, name) => {
  expect(await send(method, API + path, body)).toMatchObject({
    status: 404,
    body: { description: expect.stringContaining(name) },
  });
  expect((await report()).unsupported).toEqual([expect.stringContaining(name)]);
});
