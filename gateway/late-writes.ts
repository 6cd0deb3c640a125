import { setTimeout as sleep } from "node:timers/promises";
import { type Deferred, deferred } from "../world/deferred.ts";
import { StoreError } from "../world/store.ts";
import { first, type Tables } from "../world/table.ts";
import type { Transaction } from "../world/transaction.ts";
import { attempt } from "./attempt.ts";
import type { World } from "./world.ts";

/** How soon to try again when the store was away. */
const RETRY_MS = 200;

type Choice = (tables: Tables) => Iterable<Deferred>;

function land(tx: Transaction, world: World, { of, caller, writes }: Deferred): void {
  tx.delete(deferred, of);
  for (const { op, input, idempotencyKey } of writes) {
    const operation = world.catalog.operation(op);
    const refusal = operation && attempt(tx, operation, input, idempotencyKey).refusal;
    if (refusal) tx.warn(`the late write of #${of} (${op}) was refused when it landed: ${refusal.message}`);
  }
  tx.record({ type: "late", of, ...caller });
}

/** Lands the chosen rows, each in its own entry. The choice is made inside the transaction, so none lands twice. */
async function landLateWrites(world: World, choose: Choice): Promise<void> {
  const landNext = (tx: Transaction): boolean => {
    const row = first(choose(tx));
    if (row) land(tx, world, row);
    return row !== undefined;
  };
  while (await world.journal.transact("agent", landNext));
}

/** Lands what waits for a next write or a turn's end: one agent's, or everyone's. */
export function landUndatedWrites(world: World, agent?: string): Promise<void> {
  return landLateWrites(world, (tables) =>
    tables.scan(deferred, "undated", { prefix: agent === undefined ? [] : [agent] }),
  );
}

export function nextDue(tables: Tables): number | undefined {
  return tables.count(deferred) > 0 ? first(tables.scan(deferred, "due"))?.due : undefined;
}

/** Lands each dated write when it falls due, until the returned function is called. */
export function scheduleLateWrites(world: World): () => void {
  let timer: NodeJS.Timeout | undefined;
  let timerFor: number | undefined;
  let stopped = false;
  const isDue = (row: Deferred | undefined): row is Deferred =>
    row !== undefined && (row.due ?? 0) <= Date.now();
  const wake = async (): Promise<void> => {
    try {
      await landLateWrites(world, (tables) => [first(tables.scan(deferred, "due"))].filter(isDue));
    } catch (error) {
      // The row is still there, so an outage delays the write and loses nothing.
      if (!(error instanceof StoreError))
        await world.notice("incomplete", `faultgate itself failed: ${(error as Error).message}`);
      await sleep(RETRY_MS);
    }
    timerFor = undefined;
    review();
  };
  const review = (): void => {
    const due = stopped ? undefined : nextDue(world.journal.tables);
    if (due === timerFor) return;
    clearTimeout(timer);
    timerFor = due;
    if (due !== undefined) timer = setTimeout(wake, Math.max(1, due - Date.now()));
  };
  const unwatch = world.journal.watch(review);
  review();
  return () => {
    stopped = true;
    unwatch();
    clearTimeout(timer);
  };
}
