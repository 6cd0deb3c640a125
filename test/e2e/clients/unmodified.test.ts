import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { faultgate, folder, has, ROOT } from "../../support/cli.ts";
import { SEED } from "../../support/play.ts";

const TEXT = "written and read back";
const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const source = (name) => join(ROOT, "test/e2e/clients/programs", name);

async function writesAndReadsBack(command, effect, env = {}) {
  const cwd = folder({ "s.yaml": { seed: SEED } });
  const { code, stdout, stderr } = await faultgate(["exec", "--scenario", "s.yaml", "--", ...command], {
    cwd,
    env,
  });
  expect(stdout, stderr).toContain(TEXT);
  expect(stderr).toMatch(/faultgate: \d+ calls, 1 effect\n/);
  expect(stderr).toContain(`→ ${effect}`);
  expect(stderr).not.toMatch(/warning:|unsupported:/);
  expect(code).toBe(0);
}

describe("under exec, with no change to its code", () => {
  test.each([
    ["Node's fetch", "zendesk.ticket.reply", "fetch.mjs"],
    ["axios", "generic.refunds.create", "axios.mjs"],
    ["@slack/web-api 8", "slack.message.post", "slack.mjs", "@slack/web-api"],
    ["@slack/web-api 7", "slack.message.post", "slack.mjs", "slack-web-api-7"],
    ["@linear/sdk", "linear.issue.create", "linear.mjs"],
    ["node-zendesk", "zendesk.ticket.reply", "zendesk.mjs"],
    ["a client with its own roots and lookup", "slack.message.post", "own-tls.mjs"],
    ["a child spawned with a scrubbed environment", "zendesk.ticket.reply", "scrubbed.mjs", "spawn"],
    ["a child of spawnSync with a scrubbed environment", "zendesk.ticket.reply", "scrubbed.mjs", "spawnSync"],
    [
      "a child of execFileSync with a scrubbed environment",
      "zendesk.ticket.reply",
      "scrubbed.mjs",
      "execFileSync",
    ],
  ])("%s writes and reads back", (_name, effect, file, ...args) =>
    writesAndReadsBack([process.execPath, source(file), TEXT, ...args], effect),
  );

  test.runIf(has("curl", "--version"))(
    "curl writes and reads back, though the shell had other proxy settings",
    () => {
      const script = `curl -sS -o /dev/null https://slack.com/api/chat.postMessage -d channel=C1 -d 'text=${TEXT}' &&
      curl -sS 'https://slack.com/api/conversations.history?channel=C1'`;
      return writesAndReadsBack(["sh", "-c", script], "slack.message.post", {
        no_proxy: "slack.com",
        https_proxy: "http://127.0.0.1:1",
      });
    },
  );

  test.runIf(has(PYTHON, "--version")).each(["urllib", "http_client", "scrubbed_child"])(
    "Python's %s writes and reads back",
    (client) => writesAndReadsBack([PYTHON, source("clients.py"), TEXT, client], "generic.refunds.create"),
  );

  const strictPython =
    "import sys, requests, httpx, aiohttp, slack_sdk, zenpy; assert sys.version_info >= (3, 13)";
  test.runIf(has(PYTHON, "-c", strictPython)).each([
    ["requests", "generic.refunds.create"],
    ["httpx", "generic.refunds.create"],
    ["httpx_own_transport", "generic.refunds.create"],
    ["aiohttp", "generic.refunds.create"],
    ["slack_sdk", "slack.message.post"],
    ["zenpy", "zendesk.ticket.reply"],
  ])("%s on Python 3.13 writes and reads back", (client, effect) =>
    writesAndReadsBack([PYTHON, source("clients.py"), TEXT, client], effect),
  );

  test.runIf(has("javac", "-version"))(
    "Java's HttpClient writes and reads back, with a space in the truststore's path",
    () =>
      writesAndReadsBack(["java", source("Client.java"), TEXT], "generic.refunds.create", {
        FAULTGATE_CA_DIR: folder().replace("é", "e"),
      }),
  );
});

test.runIf(has(PYTHON, "--version"))("a sitecustomize that ours shadows still runs", async () => {
  const own = folder({ "sitecustomize.py": "print('their own')" });
  const { stdout } = await faultgate(["exec", "--", PYTHON, "-c", "pass"], { env: { PYTHONPATH: own } });
  expect(stdout).toBe("their own\n");
});

test("doctor proves interception, and names a runtime that gets past it", async () => {
  const bin = folder();
  writeFileSync(join(bin, "bun"), "#!/bin/sh\nexit 0\n", { mode: 0o755 });
  const { code, stdout } = await faultgate(["doctor"], { env: { PATH: bin } });
  expect(stdout).toContain(
    "✓ Node fetch is intercepted\n✓ Node https is intercepted\n✗ Bun is not intercepted",
  );
  expect(stdout).toContain("Not installed: curl");
  expect(code).toBe(1);
});
