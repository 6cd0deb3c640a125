import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runScenarios } from "../../../index.ts";
import { compareRuns } from "../../../runner/evidence/compare.ts";
import { openRun } from "../../../runner/evidence/saved-run.ts";
import { folder } from "../../support/cli.ts";
import { load, SEED } from "../../support/play.ts";
import { send } from "../../support/send.ts";

export const CLOCK = "2026-01-01T09:00:00Z";
export const plain = (_style, text) => text;
export const compare = (a, b) => compareRuns(openRun(a.dir), openRun(b.dir));
export const saved = ({ dir }, name) => JSON.parse(readFileSync(join(dir, name), "utf8"));

export function edit(dir, name, change) {
  writeFileSync(join(dir, name), change(readFileSync(join(dir, name), "utf8")));
}

/** As `play`, with the options of `runScenarios`, and gives the whole suite. */
export function suiteOf(scenario, agent, options = {}) {
  return runScenarios(load({ seed: SEED, ...scenario }), { agent, out: folder(), ...options });
}

export async function postOnce({ urls }) {
  await send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text: "Refunded." });
}
