import type { Operation } from "../../fakes/contract/service.ts";
import { withoutUndefined } from "../../fakes/shared/seeding.ts";
import { isRecord, signature, valueAt } from "../../rules/match/values.ts";
import { Refusal } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { masked, maskTexts, unmasked } from "../../world/redaction/masking.ts";
import type { Table } from "../../world/state/table.ts";
import type { Transaction } from "../../world/transaction.ts";

export interface OperationResult {
  /** As it is recorded and matched. */
  input: Fields;
  result?: unknown;
  refusal?: Refusal;
  replayed?: boolean;
}

interface Remembered {
  key: string;
  input: string;
  result: unknown;
  at: number;
}

// A row like any other, so a write that is rolled back is not remembered under its key.
const remembered: Table<Remembered> = { name: "idempotency_keys", key: (row) => row.key };

function parse(operation: Operation, raw: Fields): Fields {
  const parsed = operation.input.safeParse(raw);
  if (parsed.success) return parsed.data as Fields;
  const [issue] = parsed.error.issues;
  const field = issue?.path.join(".") ?? "";
  const message =
    valueAt(raw, field) === undefined ? `missing required field: ${field}` : `${field}: ${issue?.message}`;
  throw new Refusal({ reason: "invalid", field, message });
}

function runOnce(
  tx: Transaction,
  operation: Operation,
  input: Fields,
  key: string,
): Omit<OperationResult, "input"> {
  const { keepMs = Number.POSITIVE_INFINITY, otherInput } = operation.idempotency ?? {};
  const scoped = `${operation.id} ${signature(operation.target?.map((field) => input[field]))} ${key}`;
  const earlier = tx.get(remembered, scoped);
  const sent = signature(operation.masks ? masked(input) : input);
  if (!earlier || tx.now - earlier.at > keepMs) {
    const result = operation.run(tx, input);
    tx.put(remembered, {
      key: scoped,
      input: sent,
      result: operation.masks ? maskTexts(result) : result,
      at: tx.now,
    });
    return { result };
  }
  if (earlier.input !== sent) {
    if (otherInput) throw new Refusal(otherInput);
    tx.warn(
      `an idempotency key came to ${operation.id} again with other input, and was given the first result`,
    );
  }
  return { result: operation.masks ? unmasked(earlier.result) : earlier.result, replayed: true };
}

/** Checks the input and runs an operation, at most once for a `key`. A refusal leaves nothing behind. */
export function runOperation(
  tx: Transaction,
  operation: Operation,
  raw: Fields,
  key?: string,
): OperationResult {
  const savepoint = tx.savepoint();
  let recorded = raw;
  try {
    const input = parse(operation, raw);
    recorded = operation.canonical?.(tx, input) ?? input;
    const outcome =
      key === undefined ? { result: operation.run(tx, input) } : runOnce(tx, operation, input, key);
    return { input: withoutUndefined(recorded), ...outcome };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tx.rollback(savepoint);
    if (error.failure.advances) tx.next(error.failure.advances);
    return { input: withoutUndefined(recorded), refusal: error };
  }
}

/** The input as it will be recorded, for a call that is being run and so is known to be valid. */
export function recordedInput(tx: Transaction, operation: Operation, raw: Fields): Fields {
  const input = parse(operation, raw);
  return operation.canonical?.(tx, input) ?? input;
}

export function idOf(result: unknown): string | undefined {
  return isRecord(result) && typeof result.id === "string" ? result.id : undefined;
}
