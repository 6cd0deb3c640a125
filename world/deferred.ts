import type { Caller, Fields } from "./entry.ts";
import type { Table } from "./table.ts";

export interface DeferredWrite {
  op: string;
  input: Fields;
  idempotencyKey?: string;
}

/** Writes that a request left to land later. Any gateway runs and deletes the row in one transaction. */
export interface Deferred {
  /** The request's sequence number. */
  of: number;
  caller: Caller;
  writes: DeferredWrite[];
  /** Real time. Without it, the work waits for that agent's next write or for the turn's end. */
  due?: number;
}

export const deferred: Table<Deferred, "due" | "undated"> = {
  name: "deferred",
  key: (row) => row.of,
  indexes: {
    due: (row) => (row.due === undefined ? undefined : [row.due, row.of]),
    undated: (row) => (row.due === undefined ? [row.caller.agent ?? "", row.of] : undefined),
  },
};
