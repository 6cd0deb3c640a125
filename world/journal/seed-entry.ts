import { randomBytes, randomUUID } from "node:crypto";
import type { Redactor } from "../redaction/redactor.ts";
import { State } from "../state/state.ts";
import { Transaction } from "../transaction.ts";
import type { Fields, SeedEntry } from "./entry.ts";

export interface SeedOptions {
  setup: Fields;
  /** The time on the world's clock. */
  wall: number;
  /** The first timestamp under a scenario's `clock`, in epoch milliseconds. */
  scriptedStart?: number;
  chanceSeed?: string;
  redactor: Redactor;
}

/** Makes a journal's first entry from the rows that `plant` writes into an empty world. Seeding has no effects. */
export function seedEntry(options: SeedOptions, plant: (tx: Transaction) => void): SeedEntry {
  const { setup, wall, scriptedStart, redactor, chanceSeed = randomBytes(8).toString("hex") } = options;
  const start = { seq: 0, now: scriptedStart ?? wall, wall, chanceSeed, redactor };
  const tx = new Transaction(new State(), "operator", start);
  plant(tx);
  const scriptedClock = scriptedStart !== undefined;
  tx.record({ type: "seed", epoch: randomUUID(), chanceSeed, scriptedClock, setup });
  const { effects: _effects, notices: _notices, ...entry } = tx.toEntry(tx.now) as SeedEntry;
  return entry;
}
