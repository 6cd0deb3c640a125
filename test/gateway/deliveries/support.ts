import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runScenarios } from "../../../index.ts";
import { folder, ROOT } from "../../support/cli.ts";
import { load, SEED } from "../../support/play.ts";
import { receiver } from "../../support/receiver.ts";

export const MENTION = { channel: "C1", mention: true, text: "hello" };
export const ONCE = { all_answered: { once: true } };
export const QUICK = { quietMs: 150 };

/** Put before an agent's source, this makes the production pack's helpers global. */
export const AGENT_PRELUDE = ["server", "slack", "zendesk"]
  .map(
    (name) =>
      `Object.assign(globalThis, await import("${pathToFileURL(join(ROOT, `scenarios/production/lib/${name}.mjs`))}"));`,
  )
  .join("\n");

/** The one run of a scenario on SEED, with its journal and its failures by name. */
export async function runOf(scenario, files = {}, options = {}) {
  const suite = await runScenarios(load({ seed: SEED, ...scenario }, files), { out: folder(), ...options });
  const [run] = suite.scenarios[0].runs;
  const read = (name) => readFileSync(join(run.dir, name), "utf8");
  const entries = read("journal.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const failures = Object.fromEntries(
    run.assertions.flatMap(({ name, passed, detail }) => (passed ? [] : [[name, detail]])),
  );
  return { ...run, read, entries, failures };
}

/** Plays a scenario to a receiver that takes one service's events, and makes no call. */
export async function deliveriesOf(service, scenario, answer) {
  const { url, received } = await receiver(answer);
  const run = await runOf({
    agent: { webhooks: { [service]: `${url}/events` } },
    settle: QUICK,
    time_scale: 0.0001,
    allow_no_calls: true,
    assert: [{ acks_within: "3s" }],
    ...scenario,
  });
  return { ...run, received };
}
