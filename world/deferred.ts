import type { Actor, Caller, Fields } from "./journal/entry.ts";
import type { Table } from "./state/table.ts";

export interface DeferredWrite {
  op: string;
  input: Fields;
  idempotencyKey?: string;
  /** The id that the write gave before it was rolled back. Later writes may name its record by that id. */
  resultId?: string;
}

/** Writes that a request left to land later. Any gateway runs and deletes the row in one transaction. */
export interface Deferred {
  /** The request's sequence number. */
  of: number;
  caller: Caller;
  writes: DeferredWrite[];
  /** The time on the world's clock. Without it, the work waits for that agent's next write or for the turn's end. */
  due?: number;
  /** The work is a job of the vendor's own, and not a fault's doing. One request can start several. */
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
