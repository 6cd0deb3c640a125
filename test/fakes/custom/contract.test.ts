// A user's service has the whole contract of the built-in ones.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineOperation, defineService, defineTool, Refusal } from "../../../index.ts";
import { faultgate, folder, ROOT } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { httpClient, use } from "../../support/mcp-server.ts";
import { SEED } from "../../support/play.ts";
import { receiver } from "../../support/receiver.ts";
import { send } from "../../support/send.ts";

function operation(name, more) {
  return defineOperation({
    id: `till.${name}`,
    writes: true,
    input: z.looseObject({}),
    run: () => ({}),
    ...more,
  });
}

const routeTo = (one) => ({ method: "POST", path: `/${one.id.slice("till.".length)}`, operation: one });

async function serving(fake, options) {
  const till = defineService({ name: "till", open: () => ({ hosts: ["till.example"], ...fake }) });
  const gateway = await gatewayFor({ services: [till], ...options });
  return {
    ...gateway,
    post: (path, body = {}, headers) => send("POST", gateway.urls.till + path, body, headers),
  };
}

test("it offers tools of its own, whose calls are faulted and guarded like any other", async () => {
  const ring = operation("ring", { run: (tx, { cents }) => ({ cents, number: tx.next("sales") }) });
  const sell = defineTool({
    name: "sell",
    description: "Sells for a price in dollars.",
    input: z.object({ dollars: z.number() }),
    operations: [ring],
    call(context, { dollars }) {
      if (dollars < 0) throw new Error("a bug");
      return { value: context.call(ring, { cents: dollars * 100 }) };
    },
  });
  const { urls, control } = await serving(
    { operations: [ring], tools: async () => [sell] },
    { faults: [{ op: "till.ring", kind: "reject", message: "declined" }] },
  );
  const client = await httpClient(urls.mcp);
  await expect(use(client, "sell", { dollars: 2 })).rejects.toThrow("declined");
  expect(await use(client, "sell", { dollars: 2 })).toEqual({ cents: 200, number: 1 });
  await expect(use(client, "sell", { dollars: -1 })).rejects.toThrow();
  expect((await control("report")).incomplete).toEqual(["the till service failed in sell: a bug"]);
});

test("it sends its events to the agent's webhook, and retries by its own rule", async () => {
  const { url, received } = await receiver((_delivery, count) => (count === 1 ? 500 : 200));
  const cwd = folder({
    "till.mjs": `import { defineService } from "faultgate"; import { z } from "zod";
      const sales = { name: "till.sales", key: (row) => row.id };
      const ring = { id: "till.ring", writes: true, input: z.object({ id: z.string() }), run: (tx, sale) => tx.put(sales, sale) };
      export default defineService({ name: "till", open: () => ({ hosts: [], operations: [ring], events: {
        raised: (tx) => tx.rewritesOf(sales).map(({ after }) => ({ name: "sale", id: after.id, body: after })),
        asWritten: (tx, body) => ({ name: "sale", id: tx.chance.uuid(), body }),
        deadlineMs: 5000,
        webhookRequest: ({ body }, { retries }) => ({ headers: { "till-try": String(retries) }, body: JSON.stringify(body) }),
        retryAfterMs: (_event, retries) => (retries < 2 ? 100 : undefined),
      } }) });`,
    "s.yaml": {
      services: ["till.mjs"],
      agent: { webhooks: { till: url } },
      turns: [{ do: { op: "till.ring", input: { id: "s1" } } }],
      settle: { quietMs: 100 },
      allow_no_calls: true,
      allow_agent_errors: true,
      assert: [{ no_egress: true }],
    },
  });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/faultgate"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(cwd, "node_modules/zod"));
  expect(await faultgate(["run", "s.yaml"], { cwd })).toMatchObject({ code: 0, stderr: "" });
  expect(received.map(({ raw, headers }) => [raw, headers["till-try"]])).toEqual([
    ['{"id":"s1"}', "0"],
    ['{"id":"s1"}', "1"],
  ]);
});

describe("a streamed reply", () => {
  const watch = operation("watch", { writes: false, streams: true });
  const EVENTS = ["data: one\n\n", "data: two\n\n", "data: three\n\n"];
  const streaming = (stream) => ({
    operations: [watch],
    answer(_request, context) {
      context.call(watch, {});
      return { status: 200, headers: { "content-type": "text/event-stream" }, stream: stream() };
    },
  });
  const read = (url) =>
    fetch(url)
      .then((response) => response.text())
      .catch(() => "broken");

  test.each([
    [
      { kind: "stream", mode: "cut", afterEvents: 1, clean: true },
      EVENTS[0],
      "the stream end early, after 1 event",
    ],
    [{ kind: "stream", mode: "cut", afterEvents: 1 }, "broken", "the stream cut after 1 event"],
    [{ kind: "truncate" }, "broken", "half a reply"],
    [{ kind: "latency", delayMs: 1 }, EVENTS.join(""), "200 after 0 s"],
  ])("meets %j as an upstream's does", async (fault, text, saw) => {
    const { urls, world } = await serving(
      streaming(() => EVENTS),
      { faults: [{ op: "till.watch", ...fault }] },
    );
    expect([await read(urls.till), await read(urls.till)]).toEqual([text, EVENTS.join("")]);
    expect(world.calls.map((call) => [call.fault?.kind, call.saw])).toEqual([
      [fault.kind, saw],
      [undefined, undefined],
    ]);
  });

  test("that throws makes the run incomplete", async () => {
    const { urls, control } = await serving(
      streaming(function* () {
        yield EVENTS[0];
        throw new Error("a bug");
      }),
    );
    expect(await read(urls.till)).toBe("broken");
    expect((await control("report")).incomplete).toEqual(["a service failed in its streamed reply: a bug"]);
  });
});

describe("idempotency", () => {
  const declinedOnce = (idempotency) =>
    operation("charge", {
      idempotency,
      run(tx) {
        if (tx.next("tries") === 1)
          throw new Refusal({ reason: "refused", status: 402, advances: "till.tries" });
        return {};
      },
    });

  test.each([
    [{}, [402, 200, 200]],
    [{ keepsRefusal: ({ status }) => status === 402 }, [402, 402, 200]],
  ])("with %j, a declined charge and its retry and a new key get %j", async (idempotency, expected) => {
    const { post } = await serving({ routes: [routeTo(declinedOnce(idempotency))] });
    const statuses = [];
    for (const key of ["a", "a", "b"])
      statuses.push((await post("/charge", {}, { "idempotency-key": key })).status);
    expect(statuses).toEqual(expected);
  });

  test.each([
    ["operation", 200],
    ["service", 409],
  ])("with the scope %s, a key reused on another operation gets %i", async (scope, status) => {
    const idempotency = { scope, otherInput: { reason: "refused", status: 409 } };
    const { post } = await serving({
      routes: ["a", "b"].map((name) => routeTo(operation(name, { idempotency }))),
      idempotencyKey: ({ headers }) => headers["request-id"],
    });
    await post("/a", {}, { "request-id": "k" });
    expect((await post("/b", {}, { "request-id": "k" })).status).toBe(status);
  });
});

describe("tokens", () => {
  test("are known until they expire, and never reach the journal", async () => {
    const issue = operation("issue", {
      run(tx, { number, lastsMs }) {
        tx.issueToken(`pass-${number}`, { kind: "till.session", expiresAt: tx.wall + lastsMs });
      },
    });
    const { post, world } = await serving({
      routes: [routeTo(issue)],
      tokens: { "pass-0": "till.key" },
      answer: ({ headers }, context) => ({
        status: 200,
        headers: {},
        body: JSON.stringify(context.token(headers.pass) ?? null),
      }),
    });
    await post("/issue", { number: 1, lastsMs: 60_000 });
    await post("/issue", { number: 2, lastsMs: 0 });
    const statuses = [];
    for (const pass of ["pass-0", "pass-1", "pass-2", "pass-3", "xoxb-faultgate-dummy", "constructor"])
      statuses.push((await post("/who", {}, { pass })).body);
    expect(statuses).toEqual([
      { kind: "till.key", expired: false },
      { kind: "till.session", expired: false },
      { kind: "till.session", expired: true },
      null,
      null,
      null,
    ]);
    expect(JSON.stringify(world.journal.entries)).not.toContain("pass-");
  });

  test.each([
    ["slack.bot", "/auth.test", "token_expired"],
    ["zendesk.oauth", "/api/v2/tickets", "invalid_token"],
    ["linear.oauth", "", "AUTHENTICATION_ERROR"],
  ])("of the kind %s pass strict auth until they expire", async (kind, path, refusal) => {
    const { world, urls } = await gatewayFor({ seed: SEED, auth: "strict" });
    const service = kind.split(".")[0];
    const call = async (expiresAt) => {
      await world.journal.transact("operator", (tx) => {
        tx.issueToken("issued", { kind, expiresAt });
        tx.record({ type: "notice" });
      });
      const body = { query: "{ viewer { id } }", ticket: { comment: { body: "Help" } } };
      const address = urls[service] + path;
      return JSON.stringify((await send("POST", address, body, { authorization: "Bearer issued" })).body);
    };
    expect(await call(undefined)).not.toMatch(/"errors?"/);
    expect(await call(0)).toContain(refusal);
  });
});
