import type { Entry } from "./entry.ts";

/** The last entry that a reader has folded. */
export interface Head {
  epoch: string;
  seq: number;
}

/**
 * Where a journal is kept. Appending a seed entry starts the journal again, and a reader whose head is
 * from before that is given the new journal from its start.
 */
export interface Store {
  /** Appends only if `head` is still the end. Gives what was missed: nothing, when the entries are stored. */
  append(head: Head, entries: readonly Entry[]): Promise<Entry[]>;
  /** The entries past `head`. */
  read(head: Head): Promise<Entry[]>;
}
