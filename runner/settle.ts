import { setTimeout as sleep, setImmediate as yieldToIo } from "node:timers/promises";
import type { Site } from "../gateway/connection.ts";
import { isAwaitingWrites, landUndatedWrites } from "../gateway/late-writes.ts";
import { Evidence } from "../rules/checks/evidence.ts";
import { checkFor } from "../rules/checks/registry.ts";
import type { Entry } from "../world/entry.ts";
import type { Settling } from "./scenario/scenario.ts";

const POLL_MS = 10;

type Scene = Pick<Site, "world" | "activity">;

async function awaitRest({ world, activity }: Scene, settling: Settling): Promise<string | undefined> {
  const { until, quietMs = 0, timeoutMs = 60_000 } = settling;
  const deadline = Date.now() + timeoutMs + quietMs;
  let unmet = until;
  let checkedAt: Entry | undefined;

  async function obstacle(): Promise<string | undefined> {
    if (isAwaitingWrites(world.journal.tables)) return "a late write was still pending";
    if (activity.busy || activity.quietForMs < quietMs) return "the agent was still making calls";
    // The turn is over as far as anyone can tell, and `until` may be waiting for just this write.
    await landUndatedWrites(world);
    if (isAwaitingWrites(world.journal.tables) || activity.busy) return "a late write was still pending";
    if (unmet && world.journal.entries.at(-1) !== checkedAt) {
      const entries = await world.journal.history();
      checkedAt = entries.at(-1);
      if ((await checkFor(unmet).evaluate(unmet, new Evidence(entries, world.catalog))).passed)
        unmet = undefined;
    }
    return unmet && `"${unmet.name ?? checkFor(unmet).describe(unmet)}" did not come true`;
  }

  activity.touch();
  // Bytes that the agent sent just before it finished may not have been read yet.
  await yieldToIo();
  await world.journal.catchUp();
  let waitingFor = await obstacle();
  while (waitingFor !== undefined && Date.now() < deadline) {
    await sleep(POLL_MS);
    waitingFor = await obstacle();
  }
  return waitingFor && `after ${timeoutMs} ms, ${waitingFor}`;
}

/** Waits until the world has come to rest. Gives what it was still waiting for if time ran out. */
export async function settle(scene: Scene, settling: Settling): Promise<string | undefined> {
  return awaitRest(scene, settling).catch((error: unknown) => void scene.world.noteOutage(error));
}
