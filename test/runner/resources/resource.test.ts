import { expect, test } from "vitest";
import { withResources } from "../../../runner/resources/resource.ts";

function harness() {
  const events = [];
  const resource = (name, failure) => ({
    async start({ env, fail }) {
      events.push(`start ${name} with ${Object.keys(env)}`);
      if (failure) await fail(failure);
      return { env: { [name]: "1" }, stop: () => void events.push(`stop ${name}`) };
    },
  });
  const context = { env: { RUN: "1" }, fail: async (message) => void events.push(message) };
  return { events, resource, context };
}

test("resources hand on their variables, and stop in reverse even if the run throws", async () => {
  const { events, resource, context } = harness();
  const run = withResources([resource("A"), resource("B")], context, async (env) => {
    throw new Error(`ran with ${Object.keys(env)}`);
  });
  await expect(run).rejects.toThrow("ran with RUN,A,B");
  expect(events).toEqual(["start A with RUN", "start B with RUN,A", "stop B", "stop A"]);
});

test("after a resource has failed, nothing more is started", async () => {
  const { events, resource, context } = harness();
  await withResources(
    [resource("A", "A failed"), resource("B")],
    context,
    async () => void events.push("ran"),
  );
  expect(events).toEqual(["start A with RUN", "A failed", "stop A"]);
});
