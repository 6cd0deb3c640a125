import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replayRun } from "../../../runner/evidence/replay.ts";
import { verifyRun } from "../../../runner/evidence/verify.ts";
import { faultgate, folder } from "../../support/cli.ts";
import { SEED } from "../../support/play.ts";
import { HELP, NODE, ONCE, runWith } from "./support.ts";

const REPEATS = { "a.mjs": `${NODE} await reply(); await sleep(600_000); await reply();` };
const run = (scenario, args = []) => {
  const cwd = folder({
    "s.yaml": { agent: "node a.mjs", seed: SEED, turns: [HELP], assert: [ONCE], ...scenario },
    ...REPEATS,
  });
  return faultgate(["run", "s.yaml", ...args], { cwd }).then((result) => ({ ...result, cwd }));
};

test("the terminal and the HTML report say that the clock jumped, and where", async () => {
  const { stdout, cwd } = await run({}, ["--html", "r.html"]);
  expect(stdout).toContain("\n  shared clock, 10 min skipped\n");
  const page = readFileSync(join(cwd, "r.html"), "utf8");
  expect(page).toContain('"timing":"shared clock, 10 min skipped"');
  expect(page.match(/"jump":"[^"]*"/g)).toEqual(['"jump":"10 min"']);
});

test("the terminal says why a run went by real time", async () => {
  const { stdout } = await run({ agent: "true", allow_no_calls: true, fast_forward: false });
  expect(stdout).toContain("\n  real time: fast_forward is false\n");
});

test("a run that jumped verifies, shows its jump in `report`, and replays to the same end", async () => {
  const { dir, timing } = await runWith({ agent: "node a.mjs" }, REPEATS);
  expect(JSON.parse(readFileSync(join(dir, "receipt.json"), "utf8")).timing).toEqual(timing);
  expect(await verifyRun(dir)).toMatchObject({ result: "verified", verdict: { now: "failed" } });
  expect((await faultgate(["report", dir])).stdout).toMatch(
    /the clock jumps 10 min, to 10 min.* into the run/,
  );
  const { run, comparison } = await replayRun(dir, { out: folder() });
  expect([run.verdict, comparison.parting]).toEqual(["failed", null]);
});
