import type { Catalog } from "../../fakes/catalog.ts";
import { FaultPicker } from "../../rules/faults/picker.ts";
import type { Call, Fields } from "../../world/journal/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import { runOperation } from "./run-operation.ts";

/** Runs an operation as a person. No fault fires on it, but a hold may be waiting for it. */
export function runPersonOperation(
  tx: Transaction,
  catalog: Catalog,
  action: { op: string; input: Fields },
): Call {
  const operation = catalog.operation(action.op);
  if (!operation) return { ...action, ok: false, error: "there is no such operation" };
  const { input, refusal } = runOperation(tx, operation, action.input);
  if (refusal) return { op: operation.id, input, ok: false, error: refusal.message };
  const picker = new FaultPicker(tx);
  picker.observe({ operation, input, effects: [], refused: false });
  picker.save();
  return { op: operation.id, input, ok: true };
}
