// What a world is built from, and its way into and out of the journal's first entry.
import { Catalog } from "../../fakes/catalog.ts";
import type { Fake } from "../../fakes/contract/service.ts";
import type { CustomService } from "../../fakes/custom/adopt.ts";
import { type Outline, outlineOf, placeholderService } from "../../fakes/custom/outline.ts";
import { arm } from "../../rules/faults/armed.ts";
import type { Rule } from "../../rules/faults/rule.ts";
import { type Entry, type Fields, type SeedEntry, seedEntryOf } from "../../world/journal/entry.ts";
import { seedEntry } from "../../world/journal/seed-entry.ts";
import { resets, type Subscriber, subscribers } from "../../world/outbox.ts";
import { type Upstreams, upstreamService } from "../upstream/service.ts";

export type Setup = {
  seed: Fields;
  faults: Rule[];
  backends?: string[];
  clock?: string;
  idempotency?: "vendor" | "all";
  auth?: "any" | "strict";
  services?: readonly CustomService[];
  upstreams?: Upstreams;
  /** What a vendor's waits between retries are multiplied by. */
  time_scale?: number;
  /** Agents that are running already, and are sent events from the start. */
  subscribers?: Subscriber[];
};

type Stored = Omit<Setup, "services"> & { services?: Outline[] };

interface Built {
  setup: Setup;
  catalog: Catalog;
}

const built = new WeakMap<SeedEntry, Built>();

export function catalogFrom({ seed, backends, services, upstreams }: Omit<Setup, "faults">): Catalog {
  return new Catalog(seed, backends, services, upstreams && [upstreamService(upstreams)]);
}

/** `own` has the code of the user's services. Those that it lacks get a stand-in. */
export function builtFrom(entries: readonly Entry[], own: readonly CustomService[] = []): Built {
  const entry = seedEntryOf(entries);
  const known = built.get(entry);
  if (known) return known;
  const stored = entry.setup as Stored;
  const services = stored.services?.map(
    (outline) => own.find(({ name }) => name === outline.name) ?? placeholderService(outline),
  );
  const setup = { ...stored, services };
  built.set(entry, { setup, catalog: catalogFrom(setup) });
  return built.get(entry) as Built;
}

export function catalogOf(entries: readonly Entry[], own?: readonly CustomService[]): Catalog {
  return builtFrom(entries, own).catalog;
}

/** Throws a `SpecError`, with a path inside the seed, when the seed contradicts itself. */
export function seedEntryFor(setup: Setup, chanceSeed?: string, resetCount = 0): SeedEntry {
  const catalog = catalogFrom(setup);
  const clock = setup.clock === undefined ? undefined : Date.parse(setup.clock);
  const services = setup.services?.map(({ name }) => outlineOf(name, catalog.fakes.get(name) as Fake));
  const entry = seedEntry({ setup: { ...setup, services } satisfies Stored, clock, chanceSeed }, (tx) => {
    catalog.plant(tx);
    arm(tx, setup.faults);
    if (resetCount > 0) tx.put(resets, { count: resetCount });
    for (const subscriber of setup.subscribers ?? []) tx.put(subscribers, subscriber);
  });
  built.set(entry, { setup, catalog });
  return entry;
}
