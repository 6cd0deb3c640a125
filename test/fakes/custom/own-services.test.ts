import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createWorld, defineService, Gateway, Refusal } from "../../../index.ts";
import { faultgate, folder, ROOT, up } from "../../support/cli.ts";
import { hasRedis, startRedis } from "../../support/redis.ts";
import { send } from "../../support/send.ts";

const guide = readFileSync(join(ROOT, "docs/own-services.md"), "utf8");
const block = (language) => new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(guide)[1];

const AGENT = `
const headers = { authorization: "Bearer " + process.env.PAYMENTS_KEY, ...(process.argv[2] && { "idempotency-key": "k" }) };
const refund = () => fetch("https://api.payments.example/v1/refunds", { method: "POST", headers, body: new URLSearchParams({ charge: "ch_1", amount: 40 }) });
if (!(await refund()).ok) await refund();
console.log(process.env.PAYMENTS_KEY, (await (await fetch(process.env.FAULTGATE_PAYMENTS_URL + "/v1/charges/ch_1")).json()).refunded);`;

/** A user's project with the guide's two files. */
function project(files = {}) {
  const cwd = folder({ "payments.mjs": block("js"), "s.yaml": block("yaml"), "agent.mjs": AGENT, ...files });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/faultgate"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(cwd, "node_modules/zod"));
  return cwd;
}

describe("the guide's payments fake", () => {
  test("catches a second refund, passes a keyed retry, and its saved run can be judged again", async () => {
    const cwd = project({ "bare.yaml": [{ effects: "payments.refund.create", count: 2 }] });
    const run = (agent) => faultgate(["run", "s.yaml", "--json", "--agent", agent], { cwd });
    const [naive, careful] = await Promise.all([run("node agent.mjs"), run("node agent.mjs keyed")]);
    expect([naive.code, careful.code]).toEqual([1, 0]);
    const { dir, assertions } = JSON.parse(naive.stdout).scenarios[0].runs[0];
    expect(assertions[0].detail).toContain("timeout: landed, agent saw 504");
    expect(assertions[1].detail).toContain("80");

    const report = (...args) => faultgate(["report", dir, ...args], { cwd });
    const [shown, again, blind] = await Promise.all([
      report(),
      report("--assert", join(dir, "scenario.json")),
      report("--assert", "bare.yaml"),
    ]);
    expect(shown.stdout).toContain("→ payments.refund.create");
    expect(again.code).toBe(1);
    expect(blind).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("whose code is not loaded here"),
    });
    const [_header, seed] = readFileSync(join(dir, "journal.jsonl"), "utf8").split("\n");
    expect(seed).toContain("api.payments.example");
    expect(seed).not.toMatch(/payments\.mjs|sk_test/);
  });

  test("serves a command that joins a running gateway, and survives a reset", async () => {
    const cwd = project();
    const gateway = await up(["--scenario", "s.yaml"], { cwd });
    await gateway.control("reset", { faults: [] });
    const joined = await faultgate(["exec", "--gateway", gateway.url, "--", "node", "agent.mjs"], { cwd });
    expect(joined.stdout).toBe("sk_test_dummy 40\n");
    const refund = (body) => send("POST", `${gateway.url}/payments/v1/refunds`, body);
    expect(await refund({ charge: "ch_1", amount: 61 })).toMatchObject({
      status: 402,
      body: { error: { code: "amount_too_large" } },
    });
    expect((await refund({ amount: 1 })).body.error.message).toBe("missing required field: charge");
    expect((await send("GET", `${gateway.url}/payments/v1/payouts`)).body.error.code).toBe("unsupported");
  });

  test.skipIf(!hasRedis)(
    "is shared through Redis by those who have its code, and drilled by those who lack it",
    async () => {
      const redis = await startRedis();

      const cwd = project();
      const shared = ["--redis", redis.url];
      const gateway = await up(["--scenario", "s.yaml", ...shared], { cwd });
      const [drill, stranger] = await Promise.all([
        faultgate([
          "fault",
          "add",
          ...shared,
          "--op",
          "payments.refund.create",
          "--kind",
          "latency",
          "--delay-ms",
          "1",
        ]),
        faultgate(["exec", ...shared, "--", "true"]),
      ]);
      expect(drill.stdout).toContain("added f2");
      expect(stranger).toMatchObject({ code: 2, stderr: expect.stringContaining('the service "payments"') });
      const joined = await faultgate(
        ["exec", ...shared, "--scenario", "s.yaml", "node", "agent.mjs", "keyed"],
        { cwd },
      );
      expect(joined.stdout).toBe("sk_test_dummy 40\n");
      expect(await gateway.control("state?path=payments.charges.ch_1.refunded")).toBe(40);
    },
  );

  test.each([
    ["a missing module", { "s.yaml": "services: [pay.mjs]" }, /s\.yaml:1:12: there is no such file/],
    ["a module that throws", { "payments.mjs": "syntax error" }, /s\.yaml:1:12: .* could not be loaded/],
    ["a module with no service", { "payments.mjs": "export const a = 1" }, /exports no service/],
    ["a mistyped seed", { "s.yaml": block("yaml").replace("amount", "amont") }, /4:27: unknown key "amont"/],
    [
      "a mistyped effect",
      { "s.yaml": block("yaml").replace("effects: payments.refund", "effects: payments.refun") },
      /Did you mean "payments.refund.create"/,
    ],
    [
      "a mistyped key of an effect",
      { "payments.mjs": block("js").replace("generated", "generate") },
      /at routes\[1\]\.operation\.effects\[0\]: Unrecognized key: "generate"/,
    ],
    [
      "a vendor's host",
      { "payments.mjs": block("js").replace("api.payments.example", "slack.com") },
      /belongs to the slack fake/,
    ],
    [
      "a taken name",
      { "payments.mjs": block("js").replace('name: "payments",', 'name: "slack",') },
      /the name "slack" is taken/,
    ],
  ])("%s is refused before any run", async (_what, files, message) => {
    const { code, stderr } = await faultgate(["validate", "s.yaml"], { cwd: project(files) });
    expect(stderr).toMatch(message);
    expect(code).toBe(2);
  });
});

describe("a service in the library", () => {
  const notes = { name: "pad.notes", key: (row) => row.id };
  const written = { kind: "pad.write", data: z.object({ text: z.string() }) };

  async function serving(operation, more = {}, options = {}) {
    const write = { id: "pad.write", writes: true, input: z.object({}), effects: [written], ...operation };
    const pad = defineService({
      name: "pad",
      seed: z.object({ first: z.string().transform((text) => text.length) }),
      liveTokens: [{ shape: /pad_live_\w+/g, dummy: "pad_dummy" }],
      open: ({ first }) => ({
        hosts: ["pad.example"],
        routes: [{ method: "POST", path: "/write", operation: write }],
        plant: (tx) => tx.put(notes, { id: 1, length: first }),
        state: { first: (tables) => tables.get(notes, 1) },
        ...(typeof more === "function" ? more(write) : more),
      }),
    });
    const world = createWorld({ services: [pad], seed: { pad: { first: "abc" } }, ...options });
    const gateway = new Gateway(world);
    const urls = await gateway.start();
    onTestFinished(() => gateway.stop());
    const report = async () => (await send("GET", `${urls.base}/_faultgate/report`)).body;
    return { world, gateway, urls, report };
  }

  test.each([
    ["changes a row in place", { run: (tx) => tx.get(notes, 1).length++ }, /Rows are frozen/],
    ["is async", { run: async () => ({}) }, /must not be async/],
    ["throws", { run: () => JSON.parse("{") }, /JSON/],
    [
      "writes to another's table",
      { run: (tx) => tx.delete({ name: "faults" }, "f1") },
      /must start with "pad."/,
    ],
    [
      "writes as a read",
      { writes: false, effects: [], run: (tx) => tx.put(notes, { id: 1 }) },
      /needs "writes: true"/,
    ],
    [
      "emits what it did not list",
      { effects: [], run: (tx) => tx.emit(written, { text: "" }) },
      /not among its "effects"/,
    ],
    ["emits other fields", { run: (tx) => tx.emit(written, { txt: "" }) }, /does not fit "data"/],
  ])("an operation that %s is blamed, and leaves nothing", async (_what, operation, message) => {
    const { world, urls, report } = await serving(operation);
    expect((await send("POST", `${urls.pad}/write`, {})).status).toBe(500);
    const [reason] = (await report()).incomplete;
    expect(reason).toMatch(/^the pad service failed in pad.write: /);
    expect(reason).toMatch(message);
    expect(world.snapshot().pad).toEqual({ first: { id: 1, length: 3 } });
  });

  test("may have its own wire format, which faults and pauses go through", async () => {
    const xml = (status, text) => ({ status, headers: {}, body: `<r>${text}</r>` });
    const { world, urls } = await serving(
      { run: (tx) => tx.emit(written, { text: tx.by }) },
      (write) => ({
        answer: (_request, door) => xml(200, door.call(write, {}) ?? door.auth),
        refuse: ({ reason }) => xml(503, reason),
      }),
      {
        faults: [
          { op: "pad.write", kind: "interleave", do: { op: "pad.write" } },
          { op: "pad.write", kind: "rate_limit" },
        ],
      },
    );
    const call = async () => (await fetch(`${urls.pad}/soap`)).text();
    expect([await call(), await call()]).toEqual(["<r>rate_limit</r>", "<r>any</r>"]);
    expect(world.effects.map(({ data }) => data.text)).toEqual(["agent"]);
  });

  test("keeps its live keys from the agent", async () => {
    process.env.PAD_KEY = "pad_live_123";
    onTestFinished(() => void delete process.env.PAD_KEY);
    expect((await serving({ run: () => ({}) })).gateway.env.PAD_KEY).toBe("pad_dummy");
  });

  test("may refuse with another copy of faultgate's class", async () => {
    const { Refusal: Other } = await import(join(ROOT, "dist/index.js"));
    expect(Other).not.toBe(Refusal);
    const { urls } = await serving({
      run() {
        throw new Other({ reason: "refused", status: 409 });
      },
    });
    expect((await send("POST", `${urls.pad}/write`, {})).status).toBe(409);
  });

  test("that needs a seed says so", () => {
    const pad = defineService({
      name: "pad",
      seed: z.object({ first: z.string() }),
      open: () => ({ hosts: [] }),
    });
    expect(() => createWorld({ services: [pad] })).toThrow(/seed\.pad\.first: .*expected string/);
  });
});
