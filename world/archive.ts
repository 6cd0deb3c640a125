import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Entry, SeedEntry } from "./entry.ts";

const ENTRIES_A_BLOCK = 512;

/** The entries that one process has folded, in order. */
export class Archive {
  private readonly blocks: { last: number; packed: Buffer }[] = [];
  private recent: Entry[] = [];

  /** With `packs`, all but the latest are kept compressed, for a gateway that may serve millions of calls. */
  constructor(
    readonly seed: SeedEntry,
    public packs = false,
  ) {}

  add(entry: Entry): void {
    if (this.recent.push(entry) < ENTRIES_A_BLOCK || !this.packs) return;
    // A copy, since what zlib gives may be a small part of a large buffer.
    const packed = Buffer.from(deflateRawSync(JSON.stringify(this.recent), { level: 1 }));
    this.blocks.push({ last: entry.seq, packed });
    this.recent = [];
  }

  /** The entries past `after`, up to and with `until`. */
  between(after: number, until: number): Entry[] {
    const unpacked = this.blocks
      .filter(({ last }, index) => last > after && (this.blocks[index - 1]?.last ?? 0) < until)
      .flatMap(({ packed }): Entry[] => JSON.parse(inflateRawSync(packed).toString()));
    return [this.seed, ...unpacked, ...this.recent].filter(({ seq }) => seq > after && seq <= until);
  }
}
