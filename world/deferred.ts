import type { Actor, Caller, Fields } from "./journal/entry.ts";
import type { Table } from "./state/table.ts";

export interface DeferredWrite {
  op: string;
  input: Fields;
  idempotencyKey?: string;
  /** The id that it gave when it was rehearsed, by which the writes after it may name its record. */
  resultId?: string;
}

/** Writes that a request left to land later. Any gateway runs and deletes the row in one transaction. */
export interface Deferred {
  /** The request's sequence number. */
  of: number;
  caller: Caller;
  writes: DeferredWrite[];
  /** Real time. Without it, the work waits for that agent's next write or for the turn's end. */
  due?: number;
  /** Set for the vendor's own later work, as opposed to a fault's. One request can start several. */
  job?: { number: number; by: Actor; background?: boolean };
}

export const deferred: Table<Deferred, "due" | "awaited" | "undated"> = {
  name: "deferred",
  key: (row) => (row.job ? `job ${row.job.number}` : row.of),
  indexes: {
    due: (row) => (row.due === undefined ? undefined : [row.due, row.of, row.job?.number ?? 0]),
    awaited: (row) => (row.due === undefined || row.job?.background ? undefined : [row.due]),
    undated: (row) => (row.due === undefined ? [row.caller.agent ?? "", row.of] : undefined),
  },
};
