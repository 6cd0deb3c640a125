import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Entry, SeedEntry } from "./entry.ts";

const ENTRIES_PER_BLOCK = 512;

function pack(entries: Entry[]): Buffer {
  // The bytes are copied, because what zlib gives may be a small part of a large buffer.
  return Buffer.from(deflateRawSync(JSON.stringify(entries), { level: 1 }));
}

function unpack(entries: Entry[] | Buffer): Entry[] {
  return Array.isArray(entries) ? entries : JSON.parse(inflateRawSync(entries).toString());
}

/** The entries that one process has folded, in order. */
export class Archive {
  private readonly blocks: { last: number; entries: Entry[] | Buffer }[] = [];
  private recent: Entry[] = [];

  /** With `packs`, old reads are kept compressed, for a gateway that may serve millions of calls. */
  constructor(
    readonly seed: SeedEntry,
    public packs = false,
  ) {}

  add(entry: Entry): void {
    if (this.recent.push(entry) < ENTRIES_PER_BLOCK || !this.packs) return;
    // Writes share their rows with the state, so packing them would cost more time than it saves memory.
    const isMostlyWrites = this.recent.filter(({ changes }) => changes).length > ENTRIES_PER_BLOCK / 2;
    this.blocks.push({ last: entry.seq, entries: isMostlyWrites ? this.recent : pack(this.recent) });
    this.recent = [];
  }

  /** Gives the entries past `after`, up to and with `until`. */
  between(after: number, until: number): Entry[] {
    const unpacked = this.blocks
      .filter(({ last }, index) => last > after && (this.blocks[index - 1]?.last ?? 0) < until)
      .flatMap(({ entries }) => unpack(entries));
    return [this.seed, ...unpacked, ...this.recent].filter(({ seq }) => seq > after && seq <= until);
  }
}
