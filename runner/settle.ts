import { setTimeout as sleep, setImmediate as yieldToIo } from "node:timers/promises";
import type { Site } from "../gateway/connection.ts";
import { landUndatedWrites, nextDue } from "../gateway/late-writes.ts";
import { Evidence } from "../rules/checks/evidence.ts";
import { checkFor } from "../rules/checks/registry.ts";
import type { Settling } from "./scenario/scenario.ts";

const POLL_MS = 10;

/** Waits until the world has come to rest. Gives what it was still waiting for if time ran out. */
export async function settle({ world, activity }: Site, settling: Settling): Promise<string | undefined> {
  const { until, quietMs = 0, timeoutMs = 60_000 } = settling;
  const deadline = Date.now() + timeoutMs;
  let unmet = until;
  let checkedAt = -1;

  async function obstacle(): Promise<string | undefined> {
    const { entries, tables } = world.journal;
    if (unmet && entries.length !== checkedAt) {
      checkedAt = entries.length;
      if ((await checkFor(unmet).evaluate(unmet, new Evidence([...entries], world.catalog))).passed)
        unmet = undefined;
    }
    if (unmet) return `"${unmet.name ?? checkFor(unmet).describe(unmet)}" did not come true`;
    if (nextDue(tables) !== undefined) return "a late write was still pending";
    return activity.busy || activity.quietForMs < quietMs ? "the agent was still making calls" : undefined;
  }

  activity.touch();
  // Bytes that the agent sent just before it finished may not have been read yet.
  await yieldToIo();
  let waitingFor = await obstacle();
  while (waitingFor !== undefined && Date.now() < deadline + quietMs) {
    await sleep(POLL_MS);
    waitingFor = await obstacle();
  }
  await landUndatedWrites(world);
  return waitingFor && `after ${timeoutMs} ms, ${waitingFor}`;
}
