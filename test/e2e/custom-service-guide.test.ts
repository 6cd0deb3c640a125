import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { faultgate, folder, ROOT, up } from "../support/cli.ts";
import { hasRedis, startRedis } from "../support/redis.ts";
import { send } from "../support/send.ts";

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
      const [drill, withoutCode] = await Promise.all([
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
      expect(withoutCode).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('the service "payments"'),
      });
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
