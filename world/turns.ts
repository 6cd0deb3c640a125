import type { Table, Tables } from "./table.ts";
import type { Tx } from "./transaction.ts";

const latest: Table<{ turn: number }> = { name: "turns", key: () => "latest" };

/** The turn that a call belongs to when its port does not say. */
export function currentTurn(tables: Tables): number | undefined {
  return tables.get(latest, "latest")?.turn;
}

export function beginTurn(tx: Tx): number {
  return tx.put(latest, { turn: (currentTurn(tx) ?? 0) + 1 }).turn;
}
