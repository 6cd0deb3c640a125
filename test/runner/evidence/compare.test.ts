import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadScenarios, runScenarios } from "../../../index.ts";
import { formatComparison } from "../../../runner/reports/comparison.ts";
import { faultgate, folder, ROOT } from "../../support/cli.ts";
import { play } from "../../support/play.ts";
import { CLOCK, compare, edit, plain } from "./support.ts";

/** Runs an agent twice, under different seeds, and tells it which time is the second. */
async function twice(act, scenario = {}) {
  const runs = [false, true].map((second) =>
    play({ assert: [{ calls: "*" }], ...scenario }, (world, turn, name) => act(world, second, name, turn)),
  );
  return compare(...(await Promise.all(runs)));
}

const pathsIn = ({ parting }) => parting?.differences.map(({ path }) => path);
const key = (value) => ({ "idempotency-key": value });

test("it points at the idempotency key between the unsafe and the fixed tool agent", async () => {
  const cwd = join(ROOT, "scenarios/tools");
  const scenarios = loadScenarios(join(cwd, "3-timeout-after-commit.yaml"), { config: false });
  const suites = ["unsafe", "fixed"].map((name) =>
    runScenarios(scenarios, { agent: { command: `node ${name}.mjs`, cwd }, out: folder() }),
  );
  const dirs = (await Promise.all(suites)).map((suite) => suite.scenarios[0].runs[0].dir);
  const [text, json] = await Promise.all([
    faultgate(["compare", ...dirs]),
    faultgate(["compare", ...dirs, "--json"]),
  ]);
  expect(text.code).toBe(1);
  expect(text.stdout).toContain('idempotencyKey: nothing in A, "refund-ord_7" in B');
  expect(JSON.parse(json.stdout)).toMatchObject({
    same: false,
    parting: {
      how: "different",
      a: { facts: { op: "generic.tool.issue_refund", fault: "timeout" } },
      differences: [{ path: "idempotencyKey", b: "refund-ord_7" }],
    },
    assertions: [{ name: "there is at most one refund", a: false, b: true }],
  });
});

test("generated ids and times are ignored in inputs, keys, text and cursors", async () => {
  const comparison = await twice(async ({ post, graphql, create, read, update, send }, second) => {
    if (second) await sleep(20);
    const { ts } = (await post("root")).body;
    const made = await graphql(
      'mutation { issueCreate(input: { teamId: "t1", title: "A" }) { issue { id } } }',
    );
    const { id } = made.body.data.issueCreate.issue;
    await post(`Filed ${id} at ${new Date().toISOString()}.`, { thread_ts: ts });
    await create("refunds", { at: Date.now() }, key(`refund-${id}`));
    await update(1, {
      status: "open",
      safe_update: true,
      updated_stamp: (await read()).body.ticket.updated_at,
    });
    await post("another");
    const page = await send("GET", "slack", "/conversations.history?channel=C1&limit=1");
    const cursor = encodeURIComponent(page.body.response_metadata.next_cursor);
    await send("GET", "slack", `/conversations.history?channel=C1&cursor=${cursor}`);
    return `see ${ts}`;
  });
  expect(comparison).toMatchObject({ parting: null, a: { verdict: "passed" } });
});

const due = (second) => `2031-03-01T${second ? 10 : 11}:00:00+02:00`;

test.each([
  [
    "the other generated id",
    "input.thread_ts",
    async ({ post }, second) => {
      const roots = [await post("one"), await post("two")];
      await post("reply", { thread_ts: roots[Number(second)].body.ts });
    },
  ],
  [
    "an id that the agent chose",
    "input.data.id",
    ({ create }, second) => create("refunds", { id: `r_${+second}` }),
  ],
  ["a UUID of its own", "input.data.user_id", ({ create }) => create("refunds", { user_id: randomUUID() })],
  ["a due date", "input.due_at", ({ update }, second) => update(1, { type: "task", due_at: due(second) })],
  [
    "a time to come",
    "input.data.created_at",
    ({ create }, second) => create("refunds", { created_at: new Date(Date.now() + (second ? 30e3 : 60e3)) }),
  ],
  [
    "a number that is also a new ticket's",
    "input.data.amount",
    async ({ send, create }, second) => {
      await send("POST", "zendesk", "/api/v2/tickets", { ticket: { comment: { body: "A" } } });
      await create("refunds", { amount: second ? 3 : 4 });
    },
  ],
  [
    "Slack's metadata",
    "input.metadata.event_type",
    ({ post }, second) => post("A", { metadata: { event_type: `e${+second}`, event_payload: {} } }),
  ],
  ["the output", "output", ({ read }, second) => read().then(() => (second ? "refunded" : "declined"))],
])("%s is a real difference", async (_case, path, act) => {
  expect(pathsIn(await twice(act))).toContain(path);
});

test("an id in a call that was held is still the agent's own", async () => {
  const faults = [{ kind: "hold", op: "generic.create", agents: 2, timeoutMs: 1, optional: true }];
  const comparison = await twice(({ create }, second) => create("refunds", { order_id: `o_${+second}` }), {
    faults,
  });
  expect(pathsIn(comparison)).toContain("input.data.order_id");
});

test("a random key is ignored, but not that a retry has a new one", async () => {
  const retrying =
    (forgetful) =>
    async ({ create }, second) => {
      const first = randomUUID();
      await create("refunds", { amount: 1 }, key(first));
      await create("refunds", { amount: 1 }, key(forgetful && second ? randomUUID() : first));
    };
  expect((await twice(retrying(false))).same).toBe(true);
  const comparison = await twice(retrying(true));
  expect([comparison.parting.a.seq, pathsIn(comparison)[0]]).toEqual([3, "idempotencyKey"]);
});

test("an extra call is named as such, and not as a change to the next", async () => {
  const { parting } = await twice(async ({ read, reply }, second) => {
    if (second) await read();
    await reply("Done.");
  });
  expect(parting).toMatchObject({ how: "only_in_b", a: null, b: { facts: { op: "zendesk.ticket.get" } } });
});

test("the same call with another outcome parts there", async () => {
  const runs = [[], [{ kind: "duplicate_write" }]].map((faults) => play({ faults }, ({ post }) => post("A")));
  const comparison = compare(...(await Promise.all(runs)));
  expect(pathsIn(comparison)).toEqual(["effects.1", "fault"]);
  expect(comparison.notes).toContain("the runs had different faults");
});

test("calls made one after the other part when their order changes", async () => {
  const { parting } = await twice(async ({ create }, second) => {
    for (const name of second ? ["refunds", "approvals"] : ["approvals", "refunds"]) await create(name, {});
  });
  expect(parting).toMatchObject({ how: "order", b: { facts: { input: { collection: "refunds" } } } });
});

test("calls that were sent together may land in either order", async () => {
  const comparison = await twice(
    ({ create }, second) =>
      Promise.all((second ? [1, 2] : [2, 1]).map((amount) => create("refunds", { amount }))),
    { faults: [{ kind: "latency", delayMs: 300, times: "always" }] },
  );
  expect(comparison.same).toBe(true);
});

/** Two agents, of which the other goes first in the second run. */
function racing(act) {
  const gates = [false, true].map(() => {
    const gate = {};
    gate.opened = new Promise((resolve) => (gate.open = resolve));
    return gate;
  });
  const inTurn = async (world, second, name) => {
    if (name === (second ? "ana" : "bo")) await gates[+second].opened;
    await act(world, name, second);
    gates[+second].open();
  };
  return twice(inTurn, { agents: { ana: null, bo: null }, clock: CLOCK });
}

test("agents may take turns in another order, and get each other's ids", async () => {
  const comparison = await racing(async ({ send, reply, create }, name) => {
    const { ticket } = (
      await send("POST", "zendesk", "/api/v2/tickets", { ticket: { comment: { body: name } } })
    ).body;
    await reply("Mine.", ticket.id);
    const { id, created_at } = (await create("refunds", { name })).body;
    await create("approvals", { text: `${id} of ${created_at}` });
  });
  expect(comparison).toMatchObject({
    same: true,
    notes: expect.arrayContaining([expect.stringContaining("order")]),
  });
});

test("a race that changes what is overwritten is a parting", async () => {
  const comparison = await racing(({ update }, name) => update(1, { subject: name }));
  expect(pathsIn(comparison)).toEqual(["effects.0.data.changes.subject.from"]);
});

test("an agent's text stays text, and a long one is shown where it differs", async () => {
  const comparison = await twice(({ create }, second) =>
    create("refunds", { "a\nPASS\u001b[2J": `${"x".repeat(500)}\u009b\u202e${second}` }),
  );
  const text = formatComparison(comparison, plain);
  expect(text).not.toMatch(/(?!\n)\p{Cc}|\u202e|^PASS/mu);
  expect(text).toContain('x\\u009b\\u202etrue" in B');
});

test("a changed journal is compared with a warning, and a broken one is refused", async () => {
  const run = await play({}, ({ post }) => post("A"));
  edit(run.dir, "journal.jsonl", (text) => text.replace('"text":"A"', '"text":"B"'));
  expect(compare(run, run).warnings).toEqual([
    expect.stringContaining("journal.jsonl does not match its hash"),
  ]);
  edit(run.dir, "journal.jsonl", (text) => text.replace('"input":', '"inputs":'));
  expect(() => compare(run, run)).toThrow('journal.jsonl:4: this entry has no valid "calls.0.input"');
});
