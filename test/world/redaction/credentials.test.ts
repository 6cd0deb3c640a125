import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runScenarios } from "../../../index.ts";
import { faultgate, folder, ROOT, up } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { load, play, SEED } from "../../support/play.ts";
import { hasRedis, startRedis } from "../../support/redis.ts";
import { send } from "../../support/send.ts";
import { basic, rawRequest, serve } from "../../support/servers.ts";

const leaksIn = (text) => [...new Set(text.match(/[\w-]*SECRET-[\w-]*/g))];
const MARK = expect.stringMatching(/^masked-[a-p]{12}$/);

function textUnder(dir) {
  const files = readdirSync(dir, { recursive: true }).filter((name) => /\.(jsonl?|log|xml|html)$/.test(name));
  return files.map((name) => readFileSync(join(dir, name), "utf8")).join("\n");
}

/** A server that keeps what it is sent. */
async function recorder() {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push(`${request.url} ${Buffer.concat(await request.toArray())}`);
    response.end();
  });
  return { url: `http://127.0.0.1:${await serve(server)}`, received };
}

/** Its append-only file holds every write, also of keys that are deleted when a run ends. */
async function loggingRedis() {
  const dir = folder();
  const flags = [
    "--dir",
    dir,
    "--appendonly",
    "yes",
    "--appendfsync",
    "always",
    "--requirepass",
    "redis-SECRET-20",
  ];
  const { url } = await startRedis(() => flags);
  const logs = () => readdirSync(dir, { recursive: true }).filter((name) => name.endsWith(".aof"));
  return {
    url: url.replace("//", "//:redis-SECRET-20@"),
    written: () =>
      logs()
        .map((name) => readFileSync(join(dir, name), "utf8"))
        .join(),
  };
}

test.runIf(hasRedis)(
  "no credential of a careless agent reaches the run's folder, a report or Redis",
  async () => {
    const [own, redis] = [await recorder(), await loggingRedis()];
    const op = "upstream.api.own.example";
    const scenario = {
      agent: {
        command: `INLINE_KEY=inline-SECRET-21 node ${JSON.stringify(join(ROOT, "test/world/redaction/leaky-agent.mjs"))}`,
        env: { LITERAL_KEY: 'literal-SECRET-22"', PASSED_TOKEN: `\${PLAIN_NAME}` },
      },
      allow_unsupported: true,
      seed: {
        generic: {
          hosts: ["api.shop.example"],
          routes: [{ method: "POST", path: "/login", response: "{{body.user}}" }],
        },
      },
      upstreams: { "api.own.example": own.url },
      faults: [
        { op, kind: "late_commit", where: { body: { auth: { refresh_token: { contains: "late-" } } } } },
        { op, kind: "hold", where: { path: "/held" }, agents: 2, timeoutMs: 1 },
      ],
      assert: [
        { calls: op, where: { body: { client_secret: { matches: "^oauth-.*-16$" } } }, count: 1 },
        { agent_output: { oauth: { contains: "oauth-" } } },
        { effects: "*", count: 0 },
      ],
    };
    const env = {
      CHAT_TOKEN: "chat-SECRET-23",
      MODEL_API_KEY: "model-SECRET-24-abcdefghijklmnop",
      PLAIN_NAME: "passed-SECRET-25",
      DATABASE_URL: "postgres://app:database-SECRET-26@db.example/app",
    };
    const cwd = folder({ "s.yaml": scenario });
    const args = [
      "run",
      "s.yaml",
      "--json",
      "--junit",
      "junit.xml",
      "--html",
      "report.html",
      "--out",
      "runs",
      "--redis",
      redis.url,
    ];
    const { stdout, stderr } = await faultgate(args, { cwd, env });
    const [run] = JSON.parse(stdout).scenarios[0].runs;
    expect(run.incomplete).toEqual([]);
    expect(run.assertions.map(({ passed }) => passed)).toEqual([false, true, true, false]);
    expect(run.assertions[0].detail).toContain("could not sign in with masked-");
    expect(redis.written()).toContain("/oauth/token");
    expect(leaksIn([stdout, stderr, textUnder(cwd), redis.written()].join())).toEqual([]);
    expect(leaksIn(own.received.join())).toEqual(
      expect.arrayContaining(["oauth-SECRET-16", "late-SECRET-17"]),
    );

    const verified = await faultgate(["verify", run.dir], { cwd });
    expect(verified.stdout).toContain("it comes out otherwise with the run's credentials masked");
    expect(verified.code).not.toBe(1);
  },
);

test.runIf(hasRedis)(
  "a live world keeps no token, CA key or webhook credential, and still delivers with it",
  async () => {
    const [agent, redis] = [await recorder(), await loggingRedis()];
    const scenario = { seed: SEED, agent: { webhooks: { slack: `${agent.url}/events?token=\${HOOK}` } } };
    const args = [
      "--scenario",
      "s.yaml",
      "--token",
      "gateway-SECRET-1",
      "--redis",
      redis.url,
      "--world",
      "w",
    ];
    const gateway = await up(args, { cwd: folder({ "s.yaml": scenario }), env: { HOOK: "hook-SECRET-2" } });
    const control = (path, body) => gateway.control(path, body, { authorization: "Bearer gateway-SECRET-1" });
    await rawRequest(gateway.url, {
      path: "https://slack.com/api/auth.test",
      headers: basic("a", "gateway-SECRET-1"),
    });
    await control("turn", { channel: "C1", text: "Hello" });
    await expect.poll(() => agent.received[0]).toContain("/events?token=hook-SECRET-2 ");
    const kept = [JSON.stringify(await control("report")), redis.written(), gateway.said.stderr].join();
    expect(kept).toContain("slack.auth.test");
    expect([leaksIn(kept), kept.includes("PRIVATE KEY")]).toEqual([[], false]);
  },
);

test("an upstream's URL with a password is refused without repeating it", async () => {
  const error = await load({ upstreams: { "a.example": "http://me:url-SECRET-1@127.0.0.1:1" } }).catch(
    String,
  );
  expect([error.includes("may hold no credentials"), leaksIn(error)]).toEqual([true, []]);
});

const LOGIN = { generic: { routes: [{ method: "POST", path: "/login" }] } };

test("masking hides no leak from no_pii, and makes no two writes equal", async () => {
  const assert = [
    { no_pii: true },
    { no_pii: { values: ["pin-1"], types: ["iban"] } },
    { no_duplicate_effects: true },
  ];
  const run = await play({ seed: LOGIN, assert }, async ({ create }) => {
    for (const secret of ["mina@example.com", "4111 1111 1111 1111", "pin-1", "pin-2"])
      await create("login", { secret });
  });
  expect(run.assertions).toMatchObject([
    { passed: false, detail: expect.stringMatching(/email.*\n.*card/) },
    { passed: false, detail: expect.stringContaining("value ***** in secret") },
    { passed: true },
  ]);
  expect(readFileSync(join(run.dir, "journal.jsonl"), "utf8")).not.toContain("pin-");
});

test("a replay takes a masked credential from its environment, and warns if it is not there", async () => {
  const agent = {
    command: 'test "$(printf %s "$API_KEY" | tail -c 2)" = -1',
    env: { API_KEY: "replay-SECRET-1" },
  };
  const scenario = load({ agent, allow_no_calls: true, assert: [{ no_egress: true }] });
  const { dir } = (await runScenarios(scenario, { out: folder() })).scenarios[0].runs[0];
  expect(JSON.parse(readFileSync(join(dir, "scenario.json"), "utf8")).agent.env).toEqual({ API_KEY: MARK });
  expect((await faultgate(["replay", dir], { env: agent.env })).code).toBe(0);
  expect((await faultgate(["replay", dir])).stdout).toContain("has masked credentials");
});

test("a parameter that is named like a credential still filters records that have it, and fills a route", async () => {
  const routes = [
    { path: "/v2/cards", collection: "cards" },
    { path: "/check", response: { got: "{{query.token}}" } },
  ];
  const collections = {
    cards: [
      { id: 1, token: "t1" },
      { id: 2, token: "t2" },
    ],
    orders: [{ id: 3 }],
  };
  const { urls, control } = await gatewayFor({ seed: { generic: { collections, routes } } });
  const get = async (path) => (await send("GET", `${urls.generic}${path}?token=t2`)).body;
  const second = { data: [{ id: 2, token: "t2" }] };
  expect([await get("/cards"), await get("/v2/cards"), await get("/check"), await get("/orders")]).toEqual([
    second,
    second,
    { got: "t2" },
    { data: [{ id: 3 }] },
  ]);
  expect((await control("calls"))[0].input.where).toEqual({ token: MARK });
});
