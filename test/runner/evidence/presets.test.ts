import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenarios, runScenarios } from "../../../index.ts";
import { folder, runFiles } from "../../support/cli.ts";
import { load } from "../../support/play.ts";
import { postOnce, saved, suiteOf } from "./support.ts";

const op = "slack.chat.postMessage";
const assert = [{ effects: "slack.message.post", count: 1 }];
const faults = [
  { op, kind: "latency", delayMs: 1 },
  { op, kind: "error", optional: true },
];
const presets = { lost: [{ op, kind: "timeout" }] };

test.each([
  [undefined, ["latency", "error"], "passed"],
  ["configured", ["latency", "error"], "passed"],
  ["none", [], "passed"],
  ["error", ["error"], "failed"],
  ["lost", ["timeout"], "failed"],
])("fault %s runs and saves %j", async (fault, kinds, verdict) => {
  const [run] = (await suiteOf({ faults, presets, assert }, postOnce, { fault })).scenarios[0].runs;
  expect(run.verdict).toBe(verdict);
  expect(saved(run, "scenario.json").faults.map(({ kind }) => kind)).toEqual(kinds);
  expect(saved(run, "receipt.json").faults.map(({ rule }) => rule.kind)).toEqual(kinds);
});

test.each([
  ["lots", 'unknown preset or kind "lots". Did you mean "lost"?'],
  ["hang", "none has a hang fault to keep"],
  ["constructor", "unknown preset or kind"],
  ["", "unknown preset or kind"],
])("fault %j fits no scenario, and nothing runs", async (fault, words) => {
  await expect(suiteOf({ faults, presets, assert }, postOnce, { fault })).rejects.toThrow(words);
});

test("a scenario's presets are added to the config's, and replace those of the same name", async () => {
  const dir = folder({
    "c.yaml": { presets: { ...presets, down: [{ op, kind: "error" }] } },
    "s.yaml": { presets: { down: [{ op, kind: "reset" }] } },
  });
  const [scenario] = await loadScenarios(join(dir, "s.yaml"), { config: join(dir, "c.yaml") });
  expect(scenario.presets).toMatchObject({ lost: [{ kind: "timeout" }], down: [{ kind: "reset" }] });
});

test.each([
  [
    "presets:\n  a:\n    - { kind: timeot }",
    's.yaml:3:15: unknown fault kind "timeot". Did you mean "timeout"?',
  ],
  ["presets:\n  a:\n    - { kind: hang, op: slack.chat.postMesage }", `Did you mean "${op}"?`],
  ["presets:\n  none: []", "s.yaml:2:3: --fault none has a meaning of its own"],
  ["presets:\n  a:\n", 's.yaml:2:3: the preset "a" is empty'],
  ["presets:\n  a: { kind: hang }", "s.yaml:2:6: expected a list of faults"],
  ["presets: [{ kind: hang }]", "s.yaml:1:10: expected a map from each preset's name"],
])("a mistake in an idle preset is found at load: %j", async (text, words) => {
  await expect(load(text)).rejects.toThrow(words);
});

test("a scenario that the fault does not fit is skipped by name, never run without faults", async () => {
  const file = [
    { name: "bare", assert },
    { name: "fits", presets, assert },
  ]
    .map((scenario) => JSON.stringify(scenario))
    .join("\n---\n");
  const suite = await runScenarios(load(file), { agent: postOnce, fault: "lost", out: folder() });
  expect(suite).toMatchObject({ scenarios: [{ name: "fits" }], skipped: [{ name: "bare" }] });

  const flags = ["--agent", "true", "--fault", "lost", "--seeds", "2", "--shard", "1/2"];
  const { json, stderr } = await runFiles({ "s.yaml": file }, flags);
  expect(stderr).toBe('skipped "bare": it has no preset or fault kind "lost"\n');
  expect(Object.keys(json)).toEqual(["verdict", "scenarios"]);
  expect(json.scenarios.map(Object.keys)).toEqual([["name", "file", "verdict", "runs"]]);
  expect(json.scenarios[0].runs).toHaveLength(2);
});
