import { setTimeout as sleep, setImmediate as yieldToIo } from "node:timers/promises";
import { isAwaitingWrites, landUndatedWrites } from "../../gateway/calls/late-writes.ts";
import type { Session } from "../../gateway/session/session.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { checkFor } from "../../rules/checks/registry.ts";
import { realClock } from "../../world/clock.ts";
import { awaitedDelivery, type PendingDelivery } from "../../world/outbox.ts";
import type { SettleSettings } from "../scenario/scenario.ts";

const POLL_MS = 10;

/** What a run knows beyond its scenario's `settle`. */
export interface SettleOptions {
  /** Aborted when there is nothing more to wait for. */
  ended?: AbortSignal;
  /** Once the run has failed, `until` is given up, and so is a retry that is further off than `nearMs`. */
  hasFailed?(): boolean;
  nearMs?: number;
  /** Gives a quiet period in place of a fixed `quietMs`. */
  quietMs?(): number;
}

function describePending({ event, overSocket, lease }: PendingDelivery): string {
  const why = overSocket && lease === undefined ? ", and the agent had no live socket to take it" : "";
  return `${event.name} was still to be delivered${why}`;
}

async function waitUntilSettled(
  { world, activity }: Session,
  settling: SettleSettings,
  options: SettleOptions,
): Promise<string | undefined> {
  const { until, quietMs = 0, timeoutMs = 60_000 } = settling;
  const horizon = world.clock.now() + timeoutMs;
  // The timeout is a watchdog, so it runs on real time.
  const deadline = realClock.now() + timeoutMs;
  const quiet = options.quietMs ?? ((): number => quietMs);
  let unmet = until;
  let checkedAt: string | undefined;

  function pending(): string | undefined {
    const { tables } = world.journal;
    if (isAwaitingWrites(tables)) return "a late write was still pending";
    const delivery = awaitedDelivery(
      tables,
      options.hasFailed?.() ? world.clock.now() + (options.nearMs ?? 0) : horizon,
    );
    return delivery && describePending(delivery);
  }

  async function obstacle(): Promise<string | undefined> {
    if (options.ended?.aborted) return undefined;
    const awaited = pending();
    if (awaited) return awaited;
    if (activity.busy || activity.quietForMs < quiet()) return "the agent was still making calls";
    // The turn is over as far as anyone can tell, and `until` may be waiting for just this write.
    await landUndatedWrites(world);
    if (pending() || activity.busy) return pending() ?? "a late write was still pending";
    if (options.hasFailed?.()) return undefined;
    const position = (): string => `${world.journal.seed.epoch} ${world.journal.seq}`;
    if (unmet && position() !== checkedAt) {
      const entries = world.redactor.unmaskEntries(await world.journal.history());
      checkedAt = position();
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
  const isOverdue = (): boolean => realClock.now() >= deadline && realClock.now() >= deadline + quiet();
  while (waitingFor !== undefined && !isOverdue()) {
    await sleep(POLL_MS);
    waitingFor = await obstacle();
  }
  return waitingFor && `after ${timeoutMs} ms, ${waitingFor}`;
}

/** Waits until the world has come to rest. Gives what it was still waiting for if time ran out. */
export async function settle(
  session: Session,
  settling: SettleSettings,
  options: SettleOptions = {},
): Promise<string | undefined> {
  return waitUntilSettled(session, settling, options).catch(
    (error: unknown) => void session.world.noteOutage(error),
  );
}
