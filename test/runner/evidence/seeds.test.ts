import { expect, test } from "vitest";
import { toJUnit } from "../../../index.ts";
import { passRateOf } from "../../../runner/evidence/pass-rate.ts";
import { readSavedJournal } from "../../../runner/evidence/run-folder.ts";
import { formatScenario } from "../../../runner/reports/terminal.ts";
import { callsOf, effectsOf } from "../../../world/journal/records.ts";
import { send } from "../../support/send.ts";
import { CLOCK, compare, plain, postOnce, suiteOf } from "./support.ts";

/** Writes to each service over HTTP and then through MCP, and says all that it was told. */
async function everywhere({ urls, event }) {
  const query = 'mutation { issueCreate(input: { teamId: "t1", title: "A" }) { issue { id createdAt } } }';
  const tool = (name, args) => [
    urls.mcp,
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } },
  ];
  const requests = [
    [`${urls.zendesk}/api/v2/tickets`, { ticket: { subject: "A", comment: { body: "A" } } }],
    [`${urls.slack}/chat.postMessage`, { channel: "C1", text: "A" }],
    [`${urls.slack}/conversations.create`, { name: "incident" }],
    [urls.linear, { query }],
    [`${urls.generic}/refunds`, { amount: 1 }],
    tool("zendesk_add_comment", { ticket_id: 1, body: "B" }),
    tool("slack_post_message", { channel: "C1", text: "B" }),
    tool("linear_create_issue", { team: "ENG", title: "B" }),
    tool("generic_create", { collection: "refunds", data: { amount: 2 } }),
  ];
  const answers = [event];
  for (const [url, body] of requests) answers.push((await send("POST", url, body)).body);
  // A block's id is worked out for each answer and never journaled, so compare cannot know it for generated.
  return JSON.stringify(answers)
    .replaceAll(urls.base, "")
    .replace(/block_id[\\":]+[\d.]+/g, "block_id");
}

const TOUR = { turns: [{ ticket: 1, text: "Help" }], assert: [{ calls: "*", ok: true, count: 9 }] };
const tour = async (more, seed) =>
  (await suiteOf({ ...TOUR, ...more }, everywhere, { seed })).scenarios[0].runs[0];

function recordsOf({ dir }) {
  const entries = readSavedJournal(dir);
  return { calls: callsOf(entries), effects: effectsOf(entries), answers: entries.at(-1).outcome.output };
}

test("a clock and a seed give the same calls, ids and effects at every service and protocol", async () => {
  const [first, again, other] = await Promise.all(
    ["a1", "a1", "b2"].map((seed) => tour({ clock: CLOCK }, seed)),
  );
  expect(first.verdict).toBe("passed");
  expect(recordsOf(first).effects).toHaveLength(9);
  expect(recordsOf(again)).toEqual(recordsOf(first));
  expect(recordsOf(other).answers).not.toEqual(recordsOf(first).answers);
  expect(compare(first, other)).toMatchObject({ same: true, parting: null });
});

test("compare sees through another seed and another clock, even when the agent repeats every answer", async () => {
  const [real, scripted] = await Promise.all([tour({}), tour({ clock: CLOCK })]);
  expect(compare(real, scripted)).toMatchObject({ same: true, parting: null });
});

const CHANCY = {
  faults: [{ op: "slack.chat.postMessage", kind: "error", probability: 0.5, optional: true }],
  assert: [
    { name: "it posts", effects: "slack.message.post" },
    { name: "it tries", calls: "slack.chat.postMessage" },
  ],
};

test("seeds gives a matrix by assertion, and a failing seed fails again by itself", async () => {
  const suite = await suiteOf(CHANCY, postOnce, { seed: "01", seeds: 6 });
  const [result] = suite.scenarios;
  expect(result.runs.map(({ seed }) => seed)).toEqual(result.seeds);
  expect([result.seeds[0], new Set(result.seeds).size]).toEqual(["01", 6]);
  const marks = result.runs.map(({ verdict }) => (verdict === "passed" ? "✓" : "✗"));
  expect(new Set(marks).size).toBe(2);
  const failing = result.seeds[marks.lastIndexOf("✗")];
  for (const text of [formatScenario(result, plain), toJUnit(suite)]) {
    expect(text).toContain(`${marks.join(" ")}  ${result.passRate.passed}/6 it posts`);
    expect(text).toContain("✓ ✓ ✓ ✓ ✓ ✓  6/6 it tries");
    expect(text).toContain(`${failing}: failed`);
  }
  expect((await suiteOf(CHANCY, postOnce, { seed: failing })).verdict).toBe("failed");
});

test("with seeds, repeats share their seed, so an agent's own flakiness shows", async () => {
  let runs = 0;
  const flaky = (turn) => (++runs === 2 ? send("POST", `${turn.urls.slack}/auth.test`) : postOnce(turn));
  const [result] = (await suiteOf({ assert: CHANCY.assert }, flaky, { seeds: 2, repeat: 2 })).scenarios;
  const [first, second] = result.seeds;
  expect(result.runs.map(({ seed }) => seed)).toEqual([first, first, second, second]);
  const text = formatScenario(result, plain);
  expect(text).toContain("~ ✓  3/4 it posts");
  expect(text).toContain("pass rate 75% (95% interval 30% to 95%); pass^2 50%, pass^4 0%");
});

test("the pass rate leaves out incomplete runs", () => {
  const runs = Object.entries({ passed: 8, failed: 2, incomplete: 3 }).flatMap(([verdict, count]) =>
    Array(count).fill({ verdict }),
  );
  expect(passRateOf(runs)).toEqual({
    passed: 8,
    judged: 10,
    rate: 0.8,
    interval: [expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)],
    passK: [
      { k: 2, chance: expect.closeTo(28 / 45) },
      { k: 4, chance: expect.closeTo(70 / 210) },
      { k: 8, chance: expect.closeTo(1 / 45) },
      { k: 10, chance: 0 },
    ],
  });
  expect(passRateOf(runs.slice(-4))).toBeUndefined();
});
