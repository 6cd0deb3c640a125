import type { Entry, SeedEntry } from "../journal/entry.ts";
import type { Head, StartingPoint, Store, Update } from "./store.ts";

/** A journal that is not shared holds all of its entries itself, so this store only counts them. */
export class EmbeddedStore implements Store {
  readonly isPrivate = true;
  readonly opening: StartingPoint;

  constructor(seed: SeedEntry) {
    this.opening = { seed, head: { generation: 1, seq: 0, batch: "" } };
  }

  async append(head: Head, entries: Entry[]): Promise<Update & { stored: boolean }> {
    const generation = head.generation + Number(entries[0]?.type === "seed");
    return { head: { generation, seq: entries.at(-1)?.seq ?? head.seq, batch: "" }, entries, stored: true };
  }

  async read(head: Head): Promise<Update> {
    return { head, entries: [] };
  }
}
