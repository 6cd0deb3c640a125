import type { Entry, SeedEntry } from "./entry.ts";
import type { Head, Opening, Store, Update } from "./store.ts";

/** A journal in this process's memory. */
export class EmbeddedStore implements Store {
  private entries: Entry[];
  private generation = 1;

  constructor(seed: SeedEntry) {
    this.entries = [seed];
  }

  get opening(): Opening {
    return { seed: this.entries[0] as SeedEntry, head: { ...this.head, seq: 0 } };
  }

  async append(head: Head, entries: Entry[]): Promise<Update & { stored: boolean }> {
    if (entries[0]?.type === "seed") {
      this.entries = [];
      this.generation++;
    } else {
      const missed = this.past(head);
      if (missed.entries.length > 0) return { ...missed, stored: false };
    }
    for (const entry of entries) this.entries.push(entry);
    return { head: this.head, entries, stored: true };
  }

  async read(head: Head): Promise<Update> {
    return this.past(head);
  }

  /** Memory cannot come back short, so batches need no ids here. */
  private get head(): Head {
    return { generation: this.generation, seq: this.entries.length - 1, batch: "" };
  }

  private past({ generation, seq }: Head): Update {
    return { head: this.head, entries: this.entries.slice(generation === this.generation ? seq + 1 : 0) };
  }
}
