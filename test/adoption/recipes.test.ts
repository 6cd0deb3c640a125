import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { faultgate, folder, has, program, ROOT } from "../support/cli.ts";
import { blocks } from "../support/pages.ts";
import { CAREFUL, CARELESS, project, SCENARIO } from "./project.ts";

/** The page's blocks, each under the name in its first line. */
const filesIn = (language) =>
  Object.fromEntries(blocks("docs/recipes.md", language).map((text) => [/^\S+ (\S+)/.exec(text)[1], text]));

async function vitest(agent) {
  const cwd = project({ ...filesIn("js"), "scenarios/s.yaml": SCENARIO, "agent.mjs": agent });
  const cli = join(ROOT, "node_modules/vitest/vitest.mjs");
  // One worker for both files, which loads faultgate once.
  const flags = ["--reporter=json", "--no-isolate", "--maxWorkers=1"];
  const { code, stdout } = await program(process.execPath, [cli, "run", ...flags], { cwd });
  const files = JSON.parse(stdout).testResults.sort((a, b) => a.name.localeCompare(b.name));
  return { code, tests: files.flatMap(({ assertionResults }) => assertionResults) };
}

describe("the vitest recipes", () => {
  test("pass a careful agent", async () => {
    expect(await vitest(CAREFUL)).toMatchObject({
      code: 0,
      tests: [{ status: "passed" }, { status: "passed" }],
    });
  });

  test("catch one that retries blindly", async () => {
    const failedWith = (text) => ({ status: "failed", failureMessages: [expect.stringContaining(text)] });
    expect(await vitest(CARELESS)).toMatchObject({
      code: 1,
      tests: [failedWith("length of 1 but got 2"), failedWith("found 2")],
    });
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
  const pytest = (retries) => faultgate(["exec", "--", PYTHON, "-m", "pytest"], { cwd: suite(retries) });

  test("passes a careful agent", async () => {
    const result = await pytest('zendesk("GET", ticket + "/comments")["comments"][-1]["body"] != body');
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("1 passed") });
  });

  test("catches one that retries blindly", async () => {
    expect(await pytest("True")).toMatchObject({ code: 1, stdout: expect.stringContaining("found 2") });
  });

  test("does not start without a gateway", async () => {
    const result = await program(PYTHON, ["-m", "pytest", "--collect-only"], { cwd: suite("True") });
    expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining("faultgate exec") });
  });
});
