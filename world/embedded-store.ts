import { type Entry, type SeedEntry, seedEntryOf } from "./entry.ts";
import type { Head, Store } from "./store.ts";

/** A journal in this process's memory. */
export class EmbeddedStore implements Store {
  private entries: Entry[];

  constructor(seed: SeedEntry) {
    this.entries = [seed];
  }

  async append(head: Head, entries: readonly Entry[]): Promise<Entry[]> {
    const missed = this.past(head);
    if (missed.length > 0) return missed;
    for (const entry of entries) {
      if (entry.type === "seed") this.entries = [];
      this.entries.push(entry);
    }
    return [];
  }

  async read(head: Head): Promise<Entry[]> {
    return this.past(head);
  }

  private past(head: Head): Entry[] {
    return this.entries.slice(head.epoch === seedEntryOf(this.entries).epoch ? head.seq + 1 : 0);
  }
}
