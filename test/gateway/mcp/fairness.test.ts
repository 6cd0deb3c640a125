// Tool calls that must be recorded as what they were.

import { expect, test } from "vitest";
import { z } from "zod";
import { Catalog } from "../../../fakes/catalog.ts";
import { defineOperation, defineService } from "../../../index.ts";
import { gatewayFor } from "../../support/library.ts";
import { httpClient, use } from "../../support/mcp-server.ts";
import { load, SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";

async function connect(options) {
  const proxy = await gatewayFor(options);
  const client = await httpClient(proxy.urls.mcp);
  return { ...proxy, call: (name, args) => use(client, name, args) };
}

test("a seeded error is a refusal, and the next response still follows it", async () => {
  const declined = { isError: true, content: [{ type: "text", text: "declined" }] };
  const tools = [{ name: "refund", description: "Pays.", effect: "refund", responses: [declined, "paid"] }];
  const routes = [{ method: "POST", path: "/pay", status: 402, response: { code: "declined" } }];
  const { call, world, urls } = await connect({ seed: { generic: { tools, routes } } });
  expect(await send("POST", `${urls.generic}/pay`, {})).toMatchObject({
    status: 402,
    body: { code: "declined" },
  });
  await expect(call("refund")).rejects.toThrow(/^declined$/);
  expect([world.calls, world.effects]).toMatchObject([Array(2).fill({ ok: false, landed: false }), []]);
  expect([await call("refund"), world.effects]).toMatchObject(["paid", [{ kind: "generic.refund" }]]);
});

test("a token among refused arguments is not journaled", async () => {
  const { call, world } = await connect({ seed: SEED });
  const innocent = { channel: "C1", text: "Hi", key: "ENG" };
  await expect(call("slack_post_message", { ...innocent, token: "dummy" })).rejects.toThrow(
    'no argument "token"',
  );
  expect(world.calls[0].input).toEqual(innocent);
});

test("null unassigns a ticket, and leaves out a field that cannot be cleared", async () => {
  const { call } = await connect({
    seed: { zendesk: { tickets: [{ id: 1, subject: "Help", assignee_id: 1 }] } },
  });
  const blanks = { ticket_id: 1, assignee_id: null, subject: null };
  expect(await call("zendesk_update_ticket", blanks)).toMatchObject({ assignee_id: null, subject: "Help" });
});

test("an own tool takes a union's fields, and an own route a token that it declares", async () => {
  const echo = (name, input) =>
    defineOperation({ id: `pay.${name}`, tool: name, writes: false, input, run: (_tx, given) => given });
  const card = z.object({ by: z.literal("card"), amount: z.number() });
  const routes = [{ method: "GET", path: "/card", operation: echo("card", z.object({ token: z.string() })) }];
  const operations = [
    echo("charge", z.discriminatedUnion("by", [card, z.object({ by: z.literal("cash") })])),
  ];
  const pay = defineService({ name: "pay", open: () => ({ hosts: ["pay.example"], operations, routes }) });
  const { call, gateway } = await connect({ services: [pay] });
  expect(await call("charge", { by: "card", amount: 5 })).toEqual({ by: "card", amount: 5 });
  await expect(call("charge", { by: "card", amuont: 5 })).rejects.toThrow('Did you mean "amount"');
  expect((await send("GET", `${gateway.env.FAULTGATE_PAY_URL}/card?token=pm_1`)).body).toEqual({
    token: "pm_1",
  });
});

const PAIR = [{ type: "number" }, { type: "string" }];

test.each([
  { prefixItems: PAIR, items: false },
  { items: PAIR, additionalItems: false },
])("the tuple %j takes what fits it and nothing else", async (pair) => {
  const tools = [{ name: "t", description: "Takes a pair.", inputSchema: { properties: { pair } } }];
  const { call } = await connect({ seed: { generic: { tools } } });
  expect(await call("t", { pair: [1, "x"] })).toMatchObject({ ok: true });
  await expect(call("t", { pair: ["x", "x"] })).rejects.toThrow("must be number");
});

test.each(["slack", "linear"])(
  "a rule that names a tool of %s's own server is told the operation",
  async (service) => {
    const { calls, paths } = new Catalog({}).fakes.get(service).toolServer;
    const tools = await paths.get("/mcp")();
    expect(calls).toEqual(
      Object.fromEntries(tools.map(({ name, operations }) => [name, operations.map(({ id }) => id)])),
    );
    const [op, meant] = {
      slack: ["slack_send_message", "slack.chat.postMessage"],
      linear: ["save_issue", "linear.issue.create"],
    }[service];
    await expect(load({ faults: [{ op, kind: "timeout" }] })).rejects.toThrow(`that it calls: "${meant}"`);
  },
);
