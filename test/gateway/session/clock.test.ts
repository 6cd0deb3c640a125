import { expect, onTestFinished, test } from "vitest";
import { World } from "../../../gateway/session/world.ts";
import { Gateway } from "../../../index.ts";
import { inputOf } from "../../../runner/scenario/parsing/input.ts";
import { readSetup } from "../../../runner/scenario/sections/setup.ts";
import { eventually } from "../../support/eventually.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { SEED } from "../../support/play.ts";
import { receiver } from "../../support/receiver.ts";
import { send } from "../../support/send.ts";
import { MENTION } from "../deliveries/support.ts";

const HOUR = 3_600_000;

async function worldOnManualClock(keys, subscribers) {
  const clock = new ManualClock();
  const world = World.embedded({ ...readSetup(inputOf({ seed: SEED, ...keys })), subscribers }, { clock });
  const gateway = new Gateway(world);
  const urls = await gateway.start();
  onTestFinished(() => gateway.stop());
  return {
    clock,
    world,
    post: () => send("POST", `${urls.slack}/chat.postMessage`, { channel: "C1", text: "hello" }),
    turn: () => send("POST", `${urls.base}/_faultgate/turn`, MENTION),
    nextDue: () => Math.min(...[...clock.tasks].map(({ time }) => time)) - clock.now(),
  };
}

test("records are stamped by the world's clock, and a late write lands when that says so", async () => {
  const { clock, world, post, nextDue } = await worldOnManualClock({
    faults: [{ kind: "late_commit", delayMs: "1h" }],
  });
  await post();
  expect([world.effects, nextDue()]).toEqual([[], HOUR]);
  clock.advance(HOUR);
  await eventually(() => expect(world.effects).toMatchObject([{ at: "2030-01-01T01:00:00.000Z" }]));
});

test.each([
  [{ kind: "latency", delayMs: "1h" }, { saw: "200 after 3600 s" }],
  [{ kind: "hold", agents: 2, timeoutMs: "1h" }, { fault: { detail: "held, but nobody came" } }],
])("the wait of %j follows the world's clock", async (fault, call) => {
  const { clock, world, post, nextDue } = await worldOnManualClock({ faults: [fault] });
  const posted = post();
  await eventually(() => expect(nextDue()).toBe(HOUR));
  clock.advance(HOUR);
  expect((await posted).status).toBe(200);
  expect(world.calls).toMatchObject([call]);
});

test("a throttle lifts on the world's clock", async () => {
  const { clock, post } = await worldOnManualClock({
    faults: [{ kind: "rate_limit", sticky: true, retryAfter: 600 }],
  });
  const statuses = [];
  for (const minutes of [0, 9, 1]) {
    clock.advance(minutes * 60_000);
    statuses.push((await post()).status);
  }
  expect(statuses).toEqual([429, 429, 200]);
});

test("a delivery's deadline, its retries and their signatures follow the world's clock", async () => {
  const { url, received } = await receiver((_delivery, count) =>
    count === 1 ? new Promise(() => {}) : count === 2 ? 500 : 200,
  );
  const seed = { slack: { ...SEED.slack, events: ["app_mention"] } };
  const { clock, turn, nextDue } = await worldOnManualClock({ seed, time_scale: 1 }, [
    { service: "slack", agent: "a", group: "a", url },
  ]);
  const start = clock.now() / 1000;
  await turn();
  await eventually(() => expect([received.length, nextDue()]).toEqual([1, 3000]));
  clock.advance(HOUR);
  await eventually(() => expect([received.length, nextDue()]).toEqual([2, 60_000]));
  clock.advance(60_000);
  await eventually(() => expect(received).toHaveLength(3));
  expect(received.map(({ headers }) => headers["x-slack-request-timestamp"] - start)).toEqual([
    0, 3600, 3660,
  ]);
  expect(received[1].headers["x-slack-retry-reason"]).toBe("http_timeout");
});
