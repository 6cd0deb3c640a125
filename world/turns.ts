import type { Table, Tables } from "./state/table.ts";
import type { Tx } from "./transaction.ts";

const latest: Table<{ turn: number }> = { name: "turns", key: () => "latest" };

/** Gives the turn that a call belongs to when its port does not say. */
export function currentTurn(tables: Tables): number | undefined {
  return tables.get(latest, "latest")?.turn;
}

/** Turns that overlap bring their own numbers, since they may begin in any order. */
export function beginTurn(tx: Tx, turn = (currentTurn(tx) ?? 0) + 1): number {
  return tx.put(latest, { turn }).turn;
}
