import type { Change, Entry, SeedEntry } from "../journal/entry.ts";

/** The end of the last batch that a reader has folded. */
export interface Head {
  /** Rises with every reset. */
  generation: number;
  seq: number;
  /** Tells this history from another of the same length. */
  batch: string;
}

/** What came after a head. After a reset, that is the new journal from its seed. */
export interface Update {
  head: Head;
  entries: Entry[];
}

/** The state after some entry, so that a joiner need not fold all that came before. */
export interface Snapshot {
  head: Head;
  /** That entry's time. */
  at: number;
  rows: Change[];
}

/** Where a reader starts. */
export interface Opening {
  seed: SeedEntry;
  /** Just after the seed. */
  head: Head;
  snapshot?: Snapshot;
}

/** The store cannot be used, for now or for good. The message says which, and what to do. */
export class StoreError extends Error {}

/** Entries that were acknowledged are gone, so nothing about this world can be trusted until it is reset. */
export class WorldLost extends StoreError {}

/** Where a journal is kept. */
export interface Store {
  /** Nobody else appends, and an append cannot fail. */
  readonly isPrivate?: boolean;
  /**
   * Appends only if `head` is still the end, and otherwise gives what was missed. A seed entry is always
   * taken, and starts the journal again.
   */
  append(head: Head, entries: Entry[]): Promise<Update & { stored: boolean }>;
  read(head: Head): Promise<Update>;
  /** For a store that other processes share: calls `wake` whenever they may have appended. */
  follow?(head: Head, wake: () => void): void;
  keep?(snapshot: Snapshot): Promise<void>;
  /** Why the journal may not tell the whole story, if there is a reason. */
  doubt?(): Promise<string | undefined>;
  close?(): Promise<void>;
}
