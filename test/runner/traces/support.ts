import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { runScenarios } from "../../../index.ts";
import { importTrace } from "../../../runner/traces/import.ts";
import { folder } from "../../support/cli.ts";
import { load } from "../../support/play.ts";
import { send } from "../../support/send.ts";

export function fileOf(trace) {
  const content = typeof trace === "string" || Buffer.isBuffer(trace) ? trace : JSON.stringify(trace);
  return join(folder({ "my träce.json": content }), "my träce.json");
}

export async function imported(trace, redact = true) {
  const { yaml, notes, format } = await importTrace(fileOf(trace), { redact });
  return { ...parse(yaml), yaml, notes, format };
}

export async function runOf(yaml, agent) {
  const suite = await runScenarios(load(yaml), {
    agent: async (turn) => void (await agent(turn)),
    out: folder(),
  });
  return suite.scenarios[0].runs[0];
}

/** The verdicts of the agent that caused the incident, and of the fixed one. */
export async function verdicts(yaml, agent) {
  const broken = await runOf(yaml, (turn) => agent(turn, false));
  const fixed = await runOf(yaml, (turn) => agent(turn, true));
  // The first must fail for its writes, and not because it threw.
  const found = broken.assertions.find(({ passed }) => !passed)?.detail;
  return { broken: broken.verdict, found, fixed: fixed.verdict };
}

export const CAUGHT = { broken: "failed", found: expect.stringContaining("found 2"), fixed: "passed" };

export async function callTool({ urls }, name, args) {
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  const { status, body } = await send("POST", urls.mcp, request, {
    accept: "application/json, text/event-stream",
  });
  return status === 200 ? JSON.parse(body.result.content[0].text) : undefined;
}
