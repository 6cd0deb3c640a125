import { Catalog } from "../fakes/catalog.ts";
import { arm } from "../rules/faults/armed.ts";
import type { Rule } from "../rules/faults/rule.ts";
import { EmbeddedStore } from "../world/embedded-store.ts";
import {
  type Caller,
  type Entry,
  type Fields,
  type Notice,
  type SeedEntry,
  seedEntryOf,
} from "../world/entry.ts";
import { seedEntry } from "../world/genesis.ts";
import { Journal } from "../world/journal.ts";
import { type CallRecord, callsOf, type EffectRecord, effectsOf } from "../world/records.ts";
import { StoreError } from "../world/store.ts";
import { currentTurn } from "../world/turns.ts";

/** What a world is built from. It is kept in the journal's first entry, so a saved journal stands alone. */
export type Setup = {
  seed: Fields;
  faults: Rule[];
  backends?: string[];
  clock?: string;
  idempotency?: "vendor" | "all";
  auth?: "any" | "strict";
};

const RETRY_MS = 100;
const catalogs = new WeakMap<SeedEntry, Catalog>();

function setupOf(entries: readonly Entry[]): Setup {
  return seedEntryOf(entries).setup as Setup;
}

export function catalogOf(entries: readonly Entry[]): Catalog {
  const { seed, backends } = setupOf(entries);
  const catalog = catalogs.get(seedEntryOf(entries)) ?? new Catalog(seed, backends);
  catalogs.set(seedEntryOf(entries), catalog);
  return catalog;
}

/** Throws a `SpecError`, with a path inside the seed, when the seed contradicts itself. */
export function plant(setup: Setup, chanceSeed?: string): SeedEntry {
  const catalog = new Catalog(setup.seed, setup.backends);
  const clock = setup.clock === undefined ? undefined : Date.parse(setup.clock);
  const entry = seedEntry({ setup, clock, chanceSeed }, (tx) => {
    catalog.plant(tx);
    arm(tx, setup.faults);
  });
  catalogs.set(entry, catalog);
  return entry;
}

/** A journal together with the fakes that its seed describes. */
export class World {
  /** What it was first built from, which a plain reset goes back to. */
  readonly origin: Setup;
  /** Notices that the store was away for, by message. */
  private readonly unrecorded = new Map<string, Notice>();
  private retry: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(readonly journal: Journal) {
    this.origin = this.setup;
    journal.watch(([entry]) => entry?.type === "seed" && this.unrecorded.clear());
  }

  static embedded(setup: Setup, chanceSeed?: string): World {
    const store = new EmbeddedStore(plant(setup, chanceSeed));
    return new World(new Journal(store, store.opening));
  }

  get setup(): Setup {
    return setupOf(this.journal.entries);
  }

  get catalog(): Catalog {
    return catalogOf(this.journal.entries);
  }

  /** Of the entries folded here, which for an embedded world is all of them. */
  get calls(): CallRecord[] {
    return callsOf(this.journal.entries);
  }

  get effects(): EffectRecord[] {
    return effectsOf(this.journal.entries);
  }

  snapshot(): Fields {
    return structuredClone(this.catalog.snapshot(this.journal.tables));
  }

  reset(setup: Setup): Promise<void> {
    return this.journal.restart(plant(setup, this.journal.seed.chanceSeed));
  }

  /** Records something that happened at the gateway, outside any call. If the store is away, that waits. */
  async notice(kind: Notice["kind"], message: string, caller: Caller = {}): Promise<void> {
    try {
      await this.record(() => [{ kind, message }], caller);
    } catch (error) {
      this.unrecorded.set(message, { kind, message });
      this.noteOutage(error);
    }
  }

  /** Makes the run incomplete, here at once and in the shared journal when that can be written again. */
  noteOutage(error: unknown): void {
    if (!(error instanceof StoreError)) throw error;
    this.unrecorded.set(error.message, { kind: "incomplete", message: error.message });
    this.retrySoon();
  }

  /** The whole journal, to judge by. If the store is lost, it is what this process has, and says so. */
  async history(): Promise<Entry[]> {
    let entries: Entry[];
    try {
      entries = await this.journal.history();
      const doubt = await this.journal.doubt();
      if (doubt) this.noteOutage(new StoreError(doubt));
    } catch (error) {
      this.noteOutage(error);
      // After a snapshot there is a gap, and entries are looked up by their number.
      entries = this.journal.entries.filter(({ seq }, index) => seq === index);
    }
    if (this.unrecorded.size === 0) return entries;
    const { seq, at } = entries.at(-1) as Entry;
    const notices = [...this.unrecorded.values()];
    return [...entries, { seq: seq + 1, at, wall: Date.now(), type: "notice", by: "operator", notices }];
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await this.recordLate();
    await this.journal.close();
  }

  /** `due` is asked inside the transaction, which runs again if a reset came first. */
  private record(due: () => Notice[], caller: Caller = {}): Promise<Notice[]> {
    return this.journal.transact("agent", (tx) => {
      const notices = due();
      for (const notice of notices) tx.notice(notice);
      if (notices.length > 0) tx.record({ type: "notice", turn: currentTurn(tx), ...caller });
      return notices;
    });
  }

  private retrySoon(): void {
    if (this.closed || this.unrecorded.size === 0) return;
    this.retry ??= setTimeout(async () => {
      await this.recordLate();
      this.retry = undefined;
      this.retrySoon();
    }, RETRY_MS).unref();
  }

  private async recordLate(): Promise<void> {
    if (this.unrecorded.size === 0) return;
    try {
      const recorded = await this.record(() => [...this.unrecorded.values()]);
      for (const { message } of recorded) this.unrecorded.delete(message);
    } catch (error) {
      this.noteOutage(error);
    }
  }
}
