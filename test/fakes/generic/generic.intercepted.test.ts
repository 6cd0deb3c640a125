import { gzipSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { behindGateway } from "../../support/behind-gateway.ts";
import { send } from "../../support/send.ts";

const { reset, effects, report, world, control, urls } = await behindGateway();
const shop = (method, path, body, headers) => send(method, `https://api.shop.example${path}`, body, headers);

beforeEach(() =>
  reset({
    generic: {
      hosts: ["api.shop.example"],
      collections: {
        orders: [
          { id: "o1", amount: 30, paid: true },
          { id: 2, amount: 70, paid: false },
        ],
        refunds: [{ id: "refunds_1" }],
      },
      routes: [
        {
          method: "POST",
          path: "/v1/orders/:id/refund",
          name: "refund",
          response: { id: "{{id}}", amount: "{{body.amount}}", note: "for {{params.id}} by {{query.who}}" },
          reject: [{ when: { amount: { gt: 500 } }, status: 403, code: "over_limit", message: "too much" }],
        },
        { path: "/v1/status", responses: [{ n: 1 }, { n: 2 }] },
        { method: "POST", path: "/v1/orders/{order}/notes", collection: "notes" },
        { path: "/v1/orders/:order/notes", collection: "notes" },
        { path: "/v1/orders/:id", collection: "orders" },
      ],
      tools: [
        { name: "mark_paid", collection: "orders", action: "update", id_field: "order_id", effect: "paid" },
      ],
    },
  }),
);

test("a collection is created in, read, filtered, changed and deleted from", async () => {
  const created = await shop("POST", "/refunds", { amount: 5 });
  expect(created).toMatchObject({ status: 201, body: { id: "refunds_2", amount: 5 } });
  expect((await shop("GET", "/orders?paid=true&api_key=secret")).body).toEqual({
    data: [{ id: "o1", amount: 30, paid: true }],
  });
  expect((await shop("PATCH", "/orders/2", { paid: true })).body).toMatchObject({
    id: 2,
    amount: 70,
    paid: true,
  });
  await shop("DELETE", "/orders/o1");
  expect(await shop("GET", "/orders/o1")).toMatchObject({
    status: 404,
    body: { error: { code: "not_found" } },
  });
  expect((await shop("POST", "/orders", { id: 2 })).status).toBe(409);
  expect(effects()).toEqual([
    { kind: "generic.refunds.create", ...created.body },
    { kind: "generic.orders.update", id: 2, changes: { paid: true }, previous: { paid: false } },
    { kind: "generic.orders.delete", id: "o1" },
  ]);
  expect(JSON.stringify(world.journal.entries)).not.toContain("secret");
});

test("a key gives the first result again, and a write that was refused is not remembered under it", async () => {
  const refund = (amount) =>
    shop("POST", "/v1/orders/o1/refund?who=me", { amount }, { "idempotency-key": "k" });
  expect(await refund(900)).toMatchObject({
    status: 403,
    body: { error: { code: "over_limit", message: "too much" } },
  });
  const first = await refund(30);
  expect(first).toMatchObject({ status: 201, body: { id: "refund_1", amount: 30, note: "for o1 by me" } });
  expect((await refund(30)).body).toEqual(first.body);
  expect(effects()).toEqual([
    { kind: "generic.refund", amount: 30, params: { id: "o1" }, query: { who: "me" } },
  ]);
});

test("canned responses come in order and the last repeats, at the host and at both base URLs", async () => {
  const replies = [
    await shop("GET", "/v1/status"),
    await send("GET", `${urls.generic}/v1/status`),
    await send("GET", `${urls.base}/v1/status`),
  ];
  expect(replies.map(({ body }) => body.n)).toEqual([1, 2, 2]);
});

test("a route can be backed by a collection", async () => {
  await shop("POST", "/v1/orders/o1/notes", { text: "a" });
  await shop("POST", "/v1/orders/2/notes", { text: "b" });
  expect((await shop("GET", "/v1/orders/o1/notes")).body.data).toMatchObject([{ order: "o1", text: "a" }]);
  expect((await shop("GET", "/v1/orders/2")).body.amount).toBe(70);
  expect(effects().map(({ kind }) => kind)).toEqual(["generic.notes.create", "generic.notes.create"]);
});

test("a person can use a custom tool", async () => {
  await control("turn", { do: { op: "mark_paid", input: { order_id: 2, paid: true } } });
  expect(world.snapshot().generic.collections.orders[2].paid).toBe(true);
  const { verdict } = await control("assert", {
    allow_no_calls: true,
    assert: [{ effects: "generic.paid", by: "person", count: 1 }],
  });
  expect([verdict, effects()]).toEqual(["passed", []]);
});

test("forms, gzip, plain HTTP and keys such as __proto__ are read as data", async () => {
  await fetch("http://api.shop.example/refunds", {
    method: "POST",
    body: new URLSearchParams({ how: "form" }),
  });
  const body = gzipSync('{"how":"gzip","id":"__proto__","constructor":{"polluted":1}}');
  await fetch("https://api.shop.example/refunds", {
    method: "POST",
    headers: { "content-encoding": "gzip" },
    body,
  });
  expect(effects().map(({ how }) => how)).toEqual(["form", "gzip"]);
  expect((await shop("GET", "/refunds/__proto__")).body.how).toBe("gzip");
  expect(Object.keys(world.snapshot().generic.collections.refunds)).toContain("__proto__");
});

test("a collection that the seed lacks is refused by name", async () => {
  expect((await shop("POST", "/refnds", {})).status).toBe(404);
  expect((await report()).unsupported).toEqual([expect.stringContaining("POST api.shop.example/refnds")]);
});

test("a list's query is plain values and paging, never a pattern or a silent miss", async () => {
  const ids = async (query) => (await shop("GET", `/orders?${query}`)).body.data?.map(({ id }) => id);
  expect([
    await ids("paid=false&limit=100"),
    await ids("per_page=1&page=2"),
    await ids("id=2&id=o1&offset=1"),
  ]).toEqual([[2], [2], [2]]);
  expect([await ids("matches=("), await ids("not=1"), await ids("sort=amount")]).toEqual([[], [], undefined]);
  expect((await report()).unsupported).toEqual([expect.stringContaining('"sort" on a list of orders')]);
});
