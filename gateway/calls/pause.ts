// The faults that act before a call is run.
import type { Hold, Pause } from "../../rules/faults/fault.ts";
import { beginHold, type CallFacts, endHold, type Held, isReleased } from "../../rules/faults/held.ts";
import type { Caller, Fields, FiredFault } from "../../world/journal/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import { enqueueEvents } from "../deliveries/enqueue.ts";
import type { GatewayContext } from "../listener/connection.ts";
import { runPersonOperation } from "./person.ts";

/** Thrown out of a request, which is taken back and run again once the pause is over. */
export class Paused extends Error {
  constructor(
    readonly fired: FiredFault,
    readonly pause: Pause,
    readonly call: CallFacts,
  ) {
    super("paused");
  }
}

/** Waits out a pause, and gives the fault as the call's record will show it, or nothing if the world was reset. */
export type Resume = (site: GatewayContext) => Promise<FiredFault | undefined>;

function released({ world: { journal }, stopped }: GatewayContext, row: Held): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      unwatch();
      clearTimeout(timer);
      stopped.removeEventListener("abort", end);
      resolve();
    };
    const look = (): void => void ((stopped.aborted || isReleased(journal.tables, row)) && end());
    const unwatch = journal.watch(look);
    const timer = setTimeout(end, row.endsAt - Date.now());
    stopped.addEventListener("abort", end);
    look();
  });
}

function holding(tx: Transaction, { fired, call }: Paused, hold: Hold, caller: Caller): Resume {
  const row = beginHold(tx, fired.id, hold, call, caller);
  return async (site) => {
    const { journal } = site.world;
    const { epoch } = journal.seed;
    await released(site, row);
    return journal.transact("agent", (later) => {
      if (journal.seed.epoch !== epoch) return undefined;
      later.record({ type: "resumed", fault: fired.id, ...caller });
      return { ...fired, detail: endHold(later, row) };
    });
  };
}

function interleaving({ fired }: Paused, deed: { op: string; input: Fields }, { turn }: Caller): Resume {
  return ({ world }) =>
    world.journal.transact("person", (tx) => {
      tx.caller = { turn };
      const call = runPersonOperation(tx, world.catalog, deed);
      enqueueEvents(tx, world.catalog);
      if (!call.ok)
        tx.notice({ kind: "incomplete", message: `the interleaved ${deed.op} was refused: ${call.error}` });
      tx.record({ type: "interleaved", turn, calls: [call] });
      return { ...fired, detail: `a person did ${deed.op} first, at #${tx.seq}` };
    });
}

export function beginPause(tx: Transaction, paused: Paused, caller: Caller): Resume {
  const { fired, pause } = paused;
  tx.record({ type: "paused", fault: fired.id, ...caller });
  return "hold" in pause ? holding(tx, paused, pause.hold, caller) : interleaving(paused, pause.deed, caller);
}
