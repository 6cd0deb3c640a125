import { createServer } from "node:http";
import { join } from "node:path";
import { Script } from "node:vm";
import { getIntrospectionQuery } from "graphql";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { runScenarios } from "../../../index.ts";
import { callTool } from "../../runner/traces/support.ts";
import { folder, program, ROOT } from "../../support/cli.ts";
import { gatewayFor } from "../../support/library.ts";
import { load, play, SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";
import { rawRequest, serve } from "../../support/servers.ts";

const naming = (text) => expect.stringContaining(text);
const runOf = async (scenario) =>
  (await runScenarios(load(scenario), { out: folder() })).scenarios[0].runs[0];
const NOTHING_DONE = { assert: [{ effects: "*", count: 0 }], allow_no_calls: true };
const DEEP = "[".repeat(10_000) + "]".repeat(10_000);

test("past each limit the refusal names it and nothing changes, within 160 MB of heap", async () => {
  const script = join(ROOT, "test/gateway/limits/past-limits.mjs");
  const { stdout, stderr } = await program(process.execPath, ["--max-old-space-size=160", script]);
  expect(stderr).toBe("");
  const { told, unchanged, incomplete } = JSON.parse(stdout);
  const large = "the request's body is larger than faultgate's limit of 64 MB";
  const deep = "the JSON has more levels than faultgate's limit of 128";
  const deepQuery = "413 the GraphQL query has more levels than faultgate's limit of 64";
  const aliases = naming("the aliases expand to more values than faultgate's limit of 1,000,000");
  const repeats = naming("the seed's repeats make more items than faultgate's limit of 1,000,000");
  expect(told).toEqual({
    "chunked body": `413 ${large}`,
    "MCP body": `413 ${large}`,
    "gzip body": `413 ${large}`,
    "deep REST": `413 ${deep}`,
    "deep generic": `413 ${deep}`,
    "deep form argument": `413 ${deep}`,
    "deep variables": `413 ${deep}`,
    "deep MCP": `413 ${deep}`,
    "deep control": `413 ${deep}`,
    "wide JSON": "413 the JSON has more values than faultgate's limit of 1,000,000",
    "wide form": "413 the request has more fields than faultgate's limit of 10,000",
    "long search": "413 the search has more characters than faultgate's limit of 16,000",
    "deep query": deepQuery,
    "chained fragments": deepQuery,
    "doubling fragments": naming("the GraphQL query has more fields than faultgate's limit of 100,000"),
    aliases: "413 the GraphQL query has more tokens than faultgate's limit of 100,000",
    introspection: naming("more fields of introspection than faultgate's limit of 1,000"),
    "nested connections": "413 the GraphQL answer has more fields than faultgate's limit of 250,000",
    "YAML aliases": aliases,
    "YAML aliases of nothing": aliases,
    "YAML cycle": "s.yaml:1:11: *a refers to itself",
    "deep YAML": naming("this has more levels than faultgate's limit of 100"),
    "large file": "s.yaml: this is larger than faultgate's limit of 64 MB",
    "many repeats": repeats,
    "repeated long text": repeats,
  });
  expect({ unchanged, incomplete }).toEqual({
    unchanged: true,
    incomplete: expect.arrayContaining([large, deep]),
  });
});

test("an upstream gets JSON of any depth, which is journaled as text", async () => {
  const port = await serve(createServer((request, response) => request.pipe(response)));
  const { world, urls } = await gatewayFor({ upstreams: { "api.own.example": `http://127.0.0.1:${port}` } });
  const { text } = await rawRequest(urls.base, { method: "POST", path: "http://api.own.example/a" }, DEEP);
  expect([text, world.calls[0].input.body]).toEqual([DEEP, DEEP]);
});

test("too much output makes a run incomplete, however the agent is reached", async () => {
  const much = "a".repeat(16 * 2 ** 20 + 1);
  const url = `http://127.0.0.1:${await serve(createServer((_request, response) => response.end(much)))}`;
  const scenario = { ...NOTHING_DONE, settle: { quietMs: 0 } };
  const runs = [
    await runOf({ ...scenario, agent: "yes" }),
    await runOf({ ...scenario, agent: url }),
    await play(scenario, () => much),
  ];
  for (const { verdict, incomplete, assertions } of runs)
    expect([verdict, incomplete, assertions.length]).toEqual([
      "incomplete",
      ["the agent's output is larger than faultgate's limit of 16 MB"],
      1,
    ]);
});

const COMMAND = { channel: "C1", command: "/order 7" };

test.each([
  ["the JSON has more levels", `{"text":"a","blocks":${DEEP}}`],
  ["answer to an event is larger than faultgate's limit of 16 MB", "a".repeat(16 * 2 ** 20 + 1)],
])("an acknowledgement makes a run incomplete if %s", async (limit, body) => {
  const slack = `http://127.0.0.1:${await serve(createServer((_request, response) => response.end(body)))}`;
  const scenario = { ...NOTHING_DONE, seed: SEED, turns: [COMMAND], settle: { quietMs: 0 } };
  const run = await runOf({ ...scenario, agent: { webhooks: { slack } } });
  expect(run).toMatchObject({ verdict: "incomplete", incomplete: [naming(limit)] });

  const { urls, control } = await gatewayFor({ seed: SEED });
  const link = new WebSocket((await send("POST", `${urls.slack}/apps.connections.open`)).body.url);
  link.on("error", () => {}).on("open", () => link.send(body));
  await expect.poll(async () => (await control("report")).incomplete).toContainEqual(naming(limit));
});

const RUNAWAY = "/^(\\w+\\s?)+$/";
const TEXT = `${"a".repeat(60)}!`;
const NAMED = naming("the pattern /^(\\w+\\s?)+$/");
const where = { text: { matches: RUNAWAY } };
const posts = (actions) => actions.post(TEXT).then(() => TEXT);

/** Brings every deadline forward, so that each case does not burn seconds. */
function shortenDeadlines() {
  const { runInContext } = Script.prototype;
  const spy = vi.spyOn(Script.prototype, "runInContext").mockImplementation(function (context, options) {
    // Node runs scripts of its own this way too, with no timeout.
    const timeout = options?.timeout && Math.ceil(options.timeout / 50);
    return runInContext.call(this, context, { ...options, timeout });
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([
  ["an assertion", { assert: [{ effects: "slack.message.post", where, count: 0 }] }, posts],
  ["claims", { assert: [{ claims: { says: RUNAWAY, needs: { effects: "zendesk.*" } } }] }, posts],
  ["any_of", { assert: [{ any_of: [{ agent_output: { not: { matches: RUNAWAY } } }] }] }, posts],
  [
    "no_pii.allow",
    { assert: [{ no_pii: { allow: RUNAWAY } }] },
    (actions) => actions.post(`${"a".repeat(60)}@example.com`),
  ],
  ["settle.until", { settle: { until: { effects: "slack.message.post", where } } }, posts],
  [
    "a fault's where",
    { faults: [{ op: "slack.chat.postMessage", kind: "error", where, optional: true }] },
    posts,
  ],
  [
    "a seed's reject",
    { seed: { generic: { routes: [{ method: "POST", path: "/notes", reject: [{ when: where }] }] } } },
    (actions) => actions.create("notes", { text: TEXT }),
  ],
  [
    "a tool's schema",
    {
      seed: {
        generic: {
          tools: [{ name: "note", inputSchema: { properties: { text: { pattern: RUNAWAY.slice(1, -1) } } } }],
        },
      },
    },
    (_actions, turn) => callTool(turn, "note", { text: TEXT }),
  ],
  ["ready", { agent: { start: `echo '${TEXT}'; sleep 60`, ready: RUNAWAY } }, undefined],
])(
  "a pattern that runs away in %s is stopped and named, and the run neither passes nor fails",
  async (_place, keys, act) => {
    shortenDeadlines();
    const scenario = { assert: [{ no_egress: true }], ...keys };
    const run = await (act ? play(scenario, act) : runOf(scenario));
    expect(run).toMatchObject({ verdict: "incomplete", incomplete: expect.arrayContaining([NAMED]) });
  },
);

test("a GraphQL query that is too slow to validate is stopped", async () => {
  const { urls } = await gatewayFor({});
  shortenDeadlines();
  expect(await send("POST", urls.linear, { query: `{ ${"viewer { id } ".repeat(5000)} }` })).toMatchObject({
    status: 413,
    body: { error: "the GraphQL query takes longer to validate than faultgate's limit of 5 s" },
  });
});

test("the usual introspection query, and a filter that goes to and fro, are answered", async () => {
  const { urls } = await gatewayFor({ seed: { linear: { issues: [{ repeat: 50, title: "Crash {{n}}" }] } } });
  const ask = async (query) => (await send("POST", urls.linear, { query })).body.data;
  expect((await ask(getIntrospectionQuery())).__schema.queryType.name).toBe("Query");
  const nested = (title) =>
    `${"{ team: { issues: { some: ".repeat(8)} { title: { eq: "${title}" } } ${"}}}".repeat(8)}`;
  const found = async (title) =>
    (await ask(`{ issues(filter: ${nested(title)}) { nodes { id } } }`)).issues.nodes.length;
  expect([await found("Crash 50"), await found("None")]).toEqual([50, 0]);
});

test("a value with a field named toString, or a field named constructor, is no failure of ours", async () => {
  const { urls, control } = await gatewayFor({ seed: SEED });
  const odd = { toString: 1 };
  const trigger = (condition) => ({
    trigger: { title: "a", conditions: { all: [condition] }, actions: [{ field: "status", value: "open" }] },
  });
  const replies = [
    await send("POST", `${urls.zendesk}/api/v2/triggers`, trigger({ field: "constructor", value: "a" })),
    await send("POST", `${urls.zendesk}/api/v2/triggers`, trigger({ field: "status", value: odd })),
    await send("POST", `${urls.zendesk}/api/v2/webhooks`, { webhook: { custom_headers: { a: odd } } }),
    await send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", blocks: [{ type: odd }] }),
    await send("POST", urls.linear, {
      query: "query($f: IssueFilter) { issues(filter: $f) { nodes { id } } }",
      variables: { f: { createdAt: { gt: odd } } },
    }),
    await send("POST", urls.linear, {
      query: 'mutation($ids: [UUID!]!) { issueBatchUpdate(ids: $ids, input: { title: "a" }) { success } }',
      variables: { ids: [odd] },
    }),
  ];
  expect(replies.filter(({ status }) => status >= 500)).toEqual([]);
  expect((await control("report")).incomplete.join()).not.toContain("itself failed");
});

test("all of JavaScript's syntax works under the deadline", async () => {
  const patterns = [
    "/(?<=re)(?<twice>fund)(?:ed)+ \\k<twice>(?!s)/i",
    "/^\\p{Lu}(\\p{Ll}+\\s?)+$/u",
    "/fund$/gm",
  ];
  const assert = patterns.map((matches) => ({ agent_output: { matches } }));
  expect(await play({ assert, allow_no_calls: true }, () => "Refunded fund")).toMatchObject({
    verdict: "passed",
  });
});

test("keys such as __proto__ are data like any other", async () => {
  const { world, urls } = await gatewayFor({ seed: SEED });
  const record =
    '{"id":"__proto__","constructor":{"prototype":{"a":1}},"nested":{"__proto__":{"polluted":1}}}';
  await send("POST", `${urls.generic}/refunds`, JSON.parse(record));
  const { body } = await send("GET", `${urls.generic}/refunds/__proto__`);
  expect(JSON.stringify({ ...body, created_at: undefined })).toBe(record);
  expect(Object.keys(world.snapshot().generic.collections.refunds)).toEqual(["__proto__"]);
  expect("polluted" in {}).toBe(false);
});
