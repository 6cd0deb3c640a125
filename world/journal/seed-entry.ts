import { randomBytes, randomUUID } from "node:crypto";
import { State } from "../state/state.ts";
import { Transaction } from "../transaction.ts";
import type { Fields, SeedEntry } from "./entry.ts";

export interface SeedOptions {
  setup: Fields;
  /** The start of a scripted clock, in epoch milliseconds. Without it the world runs on real time. */
  clock?: number;
  chanceSeed?: string;
}

/** A journal's first entry: the rows that `plant` writes into an empty world. Seeding has no effects. */
export function seedEntry(genesis: SeedOptions, plant: (tx: Transaction) => void): SeedEntry {
  const { setup, clock, chanceSeed = randomBytes(8).toString("hex") } = genesis;
  const wall = Date.now();
  const tx = new Transaction(new State(), "operator", { seq: 0, now: clock ?? wall, wall, chanceSeed });
  plant(tx);
  tx.record({ type: "seed", epoch: randomUUID(), chanceSeed, scriptedClock: clock !== undefined, setup });
  const { effects: _effects, notices: _notices, ...entry } = tx.toEntry(tx.now) as SeedEntry;
  return entry;
}
