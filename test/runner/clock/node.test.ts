import { createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { has } from "../../support/cli.ts";
import { serve } from "../../support/servers.ts";
import { MINUTE, NODE, runWith, service, slowModel, UNCERTAIN } from "./support.ts";

const AS = {
  service: (body) => [service("node a.mjs"), `${NODE} onTurn(async () => { ${body} });`],
  command: (body) => ["node a.mjs", `${NODE} ${body}`],
  module: (body) => [{ module: "a.mjs" }, `${NODE} export default async () => { ${body} };`],
};

function runAs(mode, body, scenario, files, options) {
  const [agent, source] = AS[mode](body);
  return runWith({ agent, ...scenario }, { "a.mjs": source, ...files }, options);
}

describe("a reply that is repeated 10 minutes later is caught", () => {
  const expectCaught = ({ verdict, comments, timing, warnings }) => {
    expect({ verdict, warnings, clock: timing.clock }).toEqual({
      verdict: "failed",
      warnings: [],
      clock: "shared",
    });
    expect(comments[1].afterMs).toBeGreaterThanOrEqual(10 * MINUTE);
    expect(timing.skippedMs).toBeGreaterThan(9 * MINUTE);
  };
  const RETRY = "if (!(await reply()).ok) setTimeout(() => reply(), 600_000);";

  test.each(Object.keys(AS))("in a %s", async (mode) => {
    expectCaught(await runAs(mode, RETRY, { faults: [UNCERTAIN] }));
  });

  test.runIf(has("unshare", "--map-root-user", "--net", "true")).each(["command", "module"])(
    "in a sandboxed %s",
    async (mode) => {
      expectCaught(await runAs(mode, RETRY, { faults: [UNCERTAIN] }, {}, { sandbox: true }));
    },
  );

  const LATER = { "later.mjs": `${NODE} await sleep(600_000); await reply();` };
  test.each([
    ["timers/promises", 'await (await import("node:timers/promises")).setTimeout(600_000); reply();'],
    ["a timer that is not referenced", "setTimeout(() => reply(), 600_000).unref();"],
    ["a loop of short sleeps", "for (let round = 0; round < 120; round++) await sleep(5000); reply();"],
    ["a child process", '(await import("node:child_process")).exec("node later.mjs");'],
    ["a worker thread", 'new (await import("node:worker_threads")).Worker("./later.mjs");'],
  ])("by way of %s", async (_how, later) => {
    expectCaught(await runAs("service", `await reply(); ${later}`, {}, LATER));
  });

  test.each([
    ["node --watch", "node --watch a.mjs"],
    ["npm", "npm start"],
    ["a loader that has a thread and reports to its parent, as tsx does", "node loader.mjs"],
  ])("under %s", async (_how, start) => {
    const files = {
      "package.json": '{ "scripts": { "start": "node a.mjs" } }',
      "loader.mjs": `import { register } from "node:module"; import net from "node:net";
        register("data:text/javascript,");
        const sink = net.createServer((socket) => socket.resume()).listen(0, "127.0.0.1", () =>
          net.connect(sink.address().port, "127.0.0.1").unref().write("loaded"));
        await import("./a.mjs");`,
    };
    expectCaught(await runAs("service", RETRY, { agent: service(start), faults: [UNCERTAIN] }, files));
  });

  test("in a process that a command left running", async () => {
    const agent = "node a.mjs; node later.mjs >/dev/null 2>&1 &";
    expectCaught(await runAs("command", "await reply();", { agent }, LATER));
  });
});

describe("the clock does not jump", () => {
  const ASK = {
    fetch: "await (await fetch(url, { method: 'POST', signal: AbortSignal.timeout(20_000) })).text()",
    http: `await new Promise((resolve, reject) => {
      setTimeout(reject, 20_000).unref();
      http.request(url, { method: "POST" }, (response) => resolve(response.toArray())).end();
    })`,
  };
  const thinking = (work) =>
    `const guard = setTimeout(() => reply("timed out"), 20_000); ${work}; clearTimeout(guard); await reply();`;

  test.each([
    ["service", "fetch", false, 12_000],
    ["command", "fetch", true, 1500],
    ["module", "http", false, 1500],
    ["service", "http", true, 1500],
  ])(
    "while a %s asks a model on loopback by %s (streaming: %s, %i ms)",
    async (mode, client, streams, ms) => {
      const run = await runAs(
        mode,
        thinking(`const url = "${await slowModel(ms, streams)}"; ${ASK[client]}`),
      );
      expect([run.verdict, run.bodies, run.timing.clock]).toEqual(["passed", ["Done."], "shared"]);
    },
  );

  test.each([
    ["it computes", "for (const end = performance.now() + 700; performance.now() < end; );"],
    [
      "the thread pool computes",
      'const { pbkdf2 } = await import("node:crypto"); await new Promise((done) => pbkdf2("a", "b", 2e6, 32, "sha256", done))',
    ],
    [
      "a child of another kind runs",
      'const { exec } = await import("node:child_process"); await new Promise((done) => exec("sleep 1", done))',
    ],
  ])("while %s", async (_what, work) => {
    expect((await runAs("service", thinking(work))).bodies).toEqual(["Done."]);
  });

  test("while a database has yet to answer", async () => {
    const port = await serve(
      createServer((socket) => socket.once("data", () => setTimeout(() => socket.end("row"), 1500))),
    );
    const query = `const socket = (await import("node:net")).connect(${port}, "127.0.0.1"); socket.write("query"); await socket.toArray()`;
    expect((await runAs("service", thinking(query))).bodies).toEqual(["Done."]);
  });

  test("while any one of several agents is at work", async () => {
    const files = {
      "slow.mjs": `${NODE} await (await fetch("${await slowModel(1500)}", { method: "POST", signal: AbortSignal.timeout(20_000) })).text(); await note("slow");`,
      "idle.mjs": `${NODE} await sleep(300_000); await reply("idle");`,
    };
    const run = await runWith({ agents: { slow: "node slow.mjs", idle: "node idle.mjs" } }, files);
    expect([run.verdict, run.bodies]).toEqual(["passed", ["slow", "idle"]]);
  });
});

test.each([
  ["AbortSignal.timeout", 'await reply("first", { signal: AbortSignal.timeout(20_000) }).catch(() => {})'],
  [
    "a socket's timeout",
    `const https = await import("node:https");
    await new Promise((done) => https.get(TICKET, { timeout: 20_000 }).on("error", () => {}).on("timeout", function () { done(this.destroy()); }))`,
  ],
])("under a hang, the clock jumps to %s and no further", async (_what, call) => {
  const run = await runAs("service", `${call}; await reply();`, {
    faults: [{ kind: "hang", delayMs: "5m" }],
  });
  expect([run.verdict, run.bodies]).toEqual(["passed", ["Done."]]);
  expect(run.entries.find(({ type }) => type === "seen").saw).toMatch(/gave up after (1\d|2\d)/);
  expect(run.timing.skippedMs).toBeGreaterThan(10_000);
});

test("all of the agent's clocks move together with the fakes' timestamps", async () => {
  const run = await runAs(
    "command",
    `const read = () => [Date.now(), +new Date(), Date.parse(Date()), performance.now(), process.hrtime()[0] * 1000,
      Number(process.hrtime.bigint()) / 1e6, process.uptime() * 1000];
    const before = read();
    await sleep(600_000);
    const minutes = read().map((time, index) => Math.round((time - before[index]) / 60_000));
    const { ticket } = await (await note("now")).json();
    const skew = Math.round((Date.now() - Date.parse(ticket.updated_at)) / 60_000);
    class Day extends Date {}
    await reply(JSON.stringify([minutes, skew, new Day(0) instanceof Date, new Date(0).constructor === Date]));`,
  );
  expect(JSON.parse(run.bodies[1])).toEqual([Array(7).fill(10), 0, true, true]);
});

test("timers fire in their order and keep their own periods across jumps", async () => {
  const run = await runAs(
    "command",
    `const start = Date.now(), fired = [];
    const mark = (name) => () => fired.push(name + Math.round((Date.now() - start) / 10_000));
    const interval = setInterval(mark("i"), 40_000);
    const refreshed = setTimeout(mark("r"), 70_000);
    setTimeout(() => refreshed.refresh(), 30_000);
    await sleep(130_000);
    clearInterval(interval);
    await reply(fired.join());`,
  );
  expect(run.bodies).toEqual(["i4,i8,r10,i12"]);
});
