import { setTimeout as sleep } from "node:timers/promises";
import type { Catalog } from "../../fakes/catalog.ts";
import { type Deferred, deferred } from "../../world/deferred.ts";
import { blame } from "../../world/failure.ts";
import type { Actor } from "../../world/journal/entry.ts";
import { unmasked } from "../../world/redaction/masking.ts";
import { first, type Tables } from "../../world/state/table.ts";
import { StoreError } from "../../world/stores/store.ts";
import type { Transaction } from "../../world/transaction.ts";
import { enqueueEvents } from "../deliveries/enqueue.ts";
import type { World } from "../session/world.ts";
import { idOf, runOperation } from "./run-operation.ts";

/** How soon to try again when the store was away. */
const RETRY_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Choice = (tables: Tables) => Iterable<Deferred>;

/** Runs a row's writes. Gives why any was refused. */
export function runDeferred(tx: Transaction, catalog: Catalog, { of, writes, job }: Deferred): string[] {
  // A record that is made later gets another id than it had in rehearsal.
  const newIds = new Map<unknown, string | undefined>();
  return writes.flatMap(({ op, input, idempotencyKey, resultId }) => {
    const operation = catalog.deferrable(op);
    const sent = operation?.masks ? unmasked(input) : input;
    const fields = Object.entries(sent).map(([name, value]) => [name, newIds.get(value) ?? value]);
    const { result, refusal } = operation
      ? runOperation(tx, operation, Object.fromEntries(fields), idempotencyKey)
      : {};
    if (resultId !== undefined && !newIds.has(resultId)) newIds.set(resultId, idOf(result));
    if (!refusal) return [];
    if (refusal.failure.reason === "unsupported")
      tx.notice({ kind: "unsupported", message: refusal.message });
    return `the ${job ? "job" : "late write"} of #${of} (${op}) was refused when it landed: ${refusal.message}`;
  });
}

function land(tx: Transaction, world: World, row: Deferred): void {
  const { of, caller, writes, job } = row;
  tx.delete(deferred, deferred.key(row));
  Object.assign(tx, { caller, cause: of });
  for (const refusal of runDeferred(tx, world.catalog, row)) tx.warn(refusal);
  enqueueEvents(tx, world.catalog);
  tx.record({ type: "late", of, ...caller, job: job && writes[0]?.op });
}

/** Lands the chosen rows, each in its own entry. The choice is made inside the transaction, so none lands twice. */
async function landLateWrites(world: World, choose: Choice): Promise<void> {
  for (let by: Actor | undefined = "agent"; by !== undefined; ) {
    by = await world.journal.transact(by, (tx): Actor | undefined => {
      const row = first(choose(tx));
      // A person's job is not the agent's doing, so it needs a transaction of theirs.
      const owner = row && (row.job?.by ?? "agent");
      if (row && owner === tx.by) land(tx, world, row);
      return owner;
    });
  }
}

/** Lands what waits for a next write or a turn's end: one agent's, or everyone's. */
export function landUndatedWrites(world: World, agent?: string): Promise<void> {
  return landLateWrites(world, (tables) =>
    tables.scan(deferred, "undated", { prefix: agent === undefined ? [] : [agent] }),
  );
}

/** Whether a run should still wait for some dated write. */
export function isAwaitingWrites(tables: Tables): boolean {
  return tables.count(deferred) > 0 && first(tables.scan(deferred, "awaited")) !== undefined;
}

function nextDue(tables: Tables): number | undefined {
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
      if (!(error instanceof StoreError)) await world.notice("incomplete", blame(error as Error));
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
    if (due !== undefined)
      timer = setTimeout(wake, Math.min(Math.max(1, due - Date.now()), LONGEST_TIMER_MS));
  };
  const unwatch = world.journal.watch(review);
  review();
  return () => {
    stopped = true;
    unwatch();
    clearTimeout(timer);
  };
}
