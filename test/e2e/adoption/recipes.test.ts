import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { faultgate, folder, has, program, ROOT } from "../../support/cli.ts";
import { blocks } from "../../support/pages.ts";
import { CAREFUL, CARELESS, project, SCENARIO } from "../../support/project.ts";

/** The page's blocks, each under the name in its first line. */
const filesIn = (language) =>
  Object.fromEntries(blocks("docs/recipes.md", language).map((text) => [/^\S+ (\S+)/.exec(text)[1], text]));

// Starting a test runner is dear, so vitest runs once, on a folder for each agent.
const inFolder = (dir, files) => Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]);
const suitesOf = (files, agentFile, agents) =>
  Object.fromEntries(
    Object.entries(agents).flatMap(([dir, agent]) => inFolder(dir, { ...files, [agentFile]: agent })),
  );

test("the vitest recipes pass a careful agent, and catch one that retries blindly", async () => {
  const files = { ...filesIn("js"), "scenarios/s.yaml": SCENARIO };
  const cwd = project({
    ...suitesOf(files, "agent.mjs", { careful: CAREFUL, careless: CARELESS }),
    "enter.mjs":
      'import { expect } from "vitest"; process.chdir(expect.getState().testPath.replace(/[^/]+$/, ""));',
    // Linked and not installed, faultgate would be taken for the project's own source and transformed.
    "vitest.config.mjs": `export default {
      test: { setupFiles: "./enter.mjs", isolate: false, maxWorkers: 1, server: { deps: { external: [/dist/] } } },
    };`,
  });
  const cli = join(ROOT, "node_modules/vitest/vitest.mjs");
  const { stdout } = await program(
    process.execPath,
    [cli, "run", "--reporter=json", "--configLoader=native"],
    { cwd },
  );
  const results = JSON.parse(stdout).testResults.map(({ name, assertionResults }) => [
    relative(cwd, name),
    assertionResults,
  ]);
  const failedWith = (text) => [{ status: "failed", failureMessages: [expect.stringContaining(text)] }];
  expect(Object.fromEntries(results)).toMatchObject({
    "careful/reply.test.mjs": [{ status: "passed" }],
    "careful/scenarios.test.mjs": [{ status: "passed" }],
    "careless/reply.test.mjs": failedWith("length of 1 but got 2"),
    "careless/scenarios.test.mjs": failedWith("found 2"),
  });
});

const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const pythonAgent = (retries) => `
import json, os
from urllib.error import HTTPError
from urllib.request import Request, urlopen

def zendesk(method, path, body=None):
    url = f"https://{os.environ['ZENDESK_SUBDOMAIN']}.zendesk.com/api/v2{path}"
    data = body and json.dumps(body).encode()
    return json.load(urlopen(Request(url, data, {"Content-Type": "application/json"}, method=method)))

def handle(event):
    ticket, body = f"/tickets/{event['ticket_id']}", "It is on its way."
    reply = lambda: zendesk("PUT", ticket, {"ticket": {"comment": {"body": body}}})
    try:
        reply()
    except HTTPError:
        if ${retries}:
            reply()
`;

describe.runIf(has(PYTHON, "-c", "import pytest"))("the pytest recipe", () => {
  const suite = (retries) => folder({ ...filesIn("python"), "agent.py": pythonAgent(retries) });

  test("passes a careful agent, and catches one that retries blindly", async () => {
    const careful = suite('zendesk("GET", ticket + "/comments")["comments"][-1]["body"] != body');
    // One after the other behind one gateway, so that the fixture has to reset the world.
    const both = 'for dir; do cd "$dir"; "$0" -m pytest; echo "exit $?"; done';
    const { stdout } = await faultgate(["exec", "--", "sh", "-c", both, PYTHON, suite("True"), careful]);
    expect(stdout).toMatch(/found 2.*1 failed.*exit 1\n.*1 passed.*exit 0\n$/s);
  });

  test("does not start without a gateway", async () => {
    const result = await program(PYTHON, ["-m", "pytest", "--collect-only"], { cwd: suite("True") });
    expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining("faultgate exec") });
  });
});
