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
import { currentTurn } from "../world/turns.ts";

/** What a world is built from. It is kept in the journal's first entry, so a saved journal stands alone. */
export type Setup = {
  seed: Fields;
  faults: Rule[];
  backends?: string[];
  clock?: string;
  idempotency?: "vendor" | "all";
};

const catalogs = new WeakMap<SeedEntry, Catalog>();

export function setupOf(entries: readonly Entry[]): Setup {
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

  constructor(readonly journal: Journal) {
    this.origin = this.setup;
  }

  static embedded(setup: Setup, chanceSeed?: string): World {
    const seed = plant(setup, chanceSeed);
    return new World(new Journal(new EmbeddedStore(seed), [seed]));
  }

  get setup(): Setup {
    return setupOf(this.journal.entries);
  }

  get catalog(): Catalog {
    return catalogOf(this.journal.entries);
  }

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

  /** Records something that happened at the gateway, outside any call. */
  notice(kind: Notice["kind"], message: string, caller: Caller = {}): Promise<void> {
    return this.journal.transact("agent", (tx) => {
      tx.notice({ kind, message });
      tx.record({ type: "notice", turn: currentTurn(tx), ...caller });
    });
  }
}
