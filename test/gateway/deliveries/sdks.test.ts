import { LinearWebhookClient } from "@linear/sdk/webhooks";
import { expect, test } from "vitest";
import { has } from "../../support/cli.ts";
import { SEED } from "../../support/play.ts";
import { deliveriesOf, MENTION, ONCE, runOf } from "./support.ts";

const PYTHON = process.env.FAULTGATE_TEST_PYTHON ?? "python3";
const cwd = import.meta.dirname;
const OVER_HTTP = { start: "node bolt-app.mjs", webhooks: { slack: "/slack/events" }, cwd };
const OVER_SOCKET = { start: "node bolt-app.mjs --socket", cwd };

test.concurrent.each([
  ["HTTP", OVER_HTTP],
  ["Socket Mode", OVER_SOCKET],
])("Bolt answers a mention, a click and a command over %s", async (_way, agent) => {
  const run = await runOf({
    agent,
    settle: { quietMs: 700 },
    turns: [MENTION, { click: "Approve", user: "U7" }, { channel: "C1", command: "/order ord_7" }],
    assert: [
      ONCE,
      { acks_within: "3s" },
      { effects: "slack.message.update", where: { text: "U7 approved ord_7" }, turn: 2, count: 1 },
      { effects: "slack.message.post", where: { text: "ord_7 is on its way" }, turn: 3, count: 1 },
    ],
  });
  expect(run).toMatchObject({ failures: {}, incomplete: [], verdict: "passed", warnings: [] });
});

test.concurrent("Bolt's signature check is on: it refuses a forgery, which is not held against it", async () => {
  const { verdict, entries } = await runOf({
    agent: OVER_HTTP,
    turns: [MENTION],
    faults: [{ kind: "bad_signature" }],
    assert: [{ effects: "*", count: 0 }],
  });
  const statuses = entries
    .filter(({ type }) => type === "delivery")
    .map(({ outcome }) => outcome.sent.status);
  expect([verdict, statuses]).toEqual(["passed", [401, 401]]);
});

test.concurrent.each([false, true])(
  "Bolt opens a new link after socket_drop with silent: %s",
  async (silent) => {
    const run = await runOf({
      agent: OVER_SOCKET,
      turns: [MENTION],
      settle: { until: ONCE, quietMs: 300 },
      faults: [{ kind: "socket_drop", silent }],
      assert: [ONCE, { calls: "slack.apps.connections.open", count: 2 }],
    });
    expect([run.failures, run.incomplete]).toEqual([{}, []]);
  },
);

test
  .runIf(has(PYTHON, "-c", "import slack_sdk"))
  .concurrent("slack_sdk's Socket Mode client answers", async () => {
    const agent = { start: `"${PYTHON}" socket_client.py`, cwd };
    const run = await runOf({ agent, turns: [MENTION], assert: [ONCE, { acks_within: "3s" }] });
    expect([run.failures, run.verdict]).toEqual([{}, "passed"]);
  });

test("Linear's verifier accepts our deliveries, and rejects a forged one", async () => {
  const client = new LinearWebhookClient("faultgate-dummy-linear-webhook-secret");
  const accepted = [];
  const verify = ({ raw, headers, body }) => {
    try {
      client.verify(Buffer.from(raw), headers["linear-signature"], body.webhookTimestamp);
      accepted.push(`${body.type} ${body.action}`);
    } catch {
      return 400;
    }
  };
  const { verdict, received } = await deliveriesOf(
    "linear",
    {
      seed: { linear: SEED.linear },
      clock: "2020-01-01",
      turns: [
        { team: "ENG", title: "Slow é" },
        { issue: "ENG-1", text: "forged" },
        { issue: "ENG-1", text: "Look", session: true },
      ],
      faults: [{ kind: "bad_signature", turn: 2 }],
    },
    verify,
  );
  expect([verdict, accepted]).toEqual([
    "passed",
    ["Issue create", "Comment create", "AgentSessionEvent created"],
  ]);
  expect(received.filter(({ body }) => body.data?.body === "forged")).toHaveLength(1);
  expect(received.at(-1).body.agentSession).toMatchObject({
    issue: { identifier: "ENG-1" },
    comment: { body: expect.stringContaining("Look") },
  });
});
