import type { Catalog } from "../../fakes/catalog.ts";
import type { CallContext, Operation } from "../../fakes/contract/service.ts";
import type { Plan } from "../../rules/faults/fault.ts";
import { FaultPicker, type TentativeCall } from "../../rules/faults/picker.ts";
import { type DeferredWrite, deferred } from "../../world/deferred.ts";
import { type Failure, Refusal } from "../../world/failure.ts";
import type { Call, Caller, Effect, Fields, FiredFault } from "../../world/journal/entry.ts";
import { maskText } from "../../world/redaction/known-secrets.ts";
import { masked, unmasked } from "../../world/redaction/masking.ts";
import { first, type Tables } from "../../world/state/table.ts";
import type { Savepoint, Transaction } from "../../world/transaction.ts";
import { CallConditions } from "./conditions.ts";
import { runDeferred } from "./late-writes.ts";
import { Paused } from "./pause.ts";
import { idOf, type OperationResult, recordedInput, runOperation } from "./run-operation.ts";

/** Thrown out of a transaction: an earlier write of this agent's has to land before this one. */
export class LandFirst extends Error {}

export interface Passed {
  fired: FiredFault;
  /** The operation that it paused. */
  op: string;
}

export interface PipelineOptions {
  catalog: Catalog;
  caller: Caller;
  auth: CallContext["auth"];
  idempotencyKey?: string;
  /** Keys work on every write, and not only where the vendor has them. */
  keysEverywhere: boolean;
  /** The faults that have already paused this request. */
  passed: readonly Passed[];
}

interface Made {
  rehearsed: TentativeCall;
  call: Call;
  before: Savepoint;
  conditions: CallConditions;
  /** How to make a write that went through again later. */
  write?: DeferredWrite;
}

/**
 * The calls of one request. Each is run first and a fault picked afterwards, so that rules can target its
 * effects and tell whether the fake refused it; `close` then takes back what must not land.
 */
export class CallPipeline implements CallContext {
  replayed = false;
  private readonly made: Made[] = [];
  private readonly picker: FaultPicker;
  private broken: { plan: Plan; at: number } | undefined;

  constructor(
    private readonly tx: Transaction,
    private readonly options: PipelineOptions,
  ) {
    tx.caller = options.caller;
    this.picker = new FaultPicker(
      tx,
      options.passed.map(({ fired }) => fired.id),
    );
  }

  get tables(): Tables {
    return this.tx;
  }

  get now(): number {
    return this.tx.now;
  }

  get wall(): number {
    return this.tx.wall;
  }

  get auth(): CallContext["auth"] {
    return this.options.auth;
  }

  call<Output>(operation: Operation<unknown, Output>, raw: Fields, turnedDown?: Refusal): Output {
    const { tx } = this;
    const { agent } = this.options.caller;
    if (operation.writes && first(tx.scan(deferred, "undated", { prefix: [agent ?? ""] })))
      throw new LandFirst();

    const before = tx.savepoint();
    const key = this.keyFor(operation);
    const conditions = new CallConditions(this.picker, () => {
      return { operation, input: recordedInput(tx, operation, raw), agent, effects: [], refused: false };
    });
    tx.conditions = conditions;
    const outcome: OperationResult = turnedDown
      ? { input: raw, refusal: turnedDown }
      : runOperation(tx, operation, raw, key);
    const { input, result, refusal, replayed = false } = outcome;
    const wrote = operation.writes && !refusal && !replayed;
    // A call that was turned down is recorded as it came, with arguments that no schema has sifted.
    const masks = operation.masks || turnedDown !== undefined;
    const call: Call = { op: operation.id, input: masks ? masked(input) : input, ok: !refusal };
    if (refusal) call.error = maskText(refusal.message);
    if (refusal?.failure.conflict || refusal?.failure.status === 409) call.conflict = true;
    if (replayed) call.replayed = true;
    if (operation.writes) Object.assign(call, { landed: wrote, idempotencyKey: this.options.idempotencyKey });
    if (call.idempotencyKey !== undefined && key === undefined) call.keyIgnored = true;
    const read = tx.reads.splice(0);
    if (read.length > 0 && !refusal) call.read = read;
    const rehearsed = {
      operation,
      input,
      agent,
      effects: [
        ...(masks ? unmasked(tx.effectsSince(before)) : tx.effectsSince(before)),
        ...(wrote ? (operation.foresee?.(input) ?? this.foreseen(before)) : []),
      ],
      refused: refusal !== undefined,
    };
    this.made.push({
      rehearsed,
      call,
      before,
      conditions,
      write: wrote
        ? { op: operation.id, input: masks ? masked(raw) : raw, idempotencyKey: key, resultId: idOf(result) }
        : undefined,
    });
    this.replayed = replayed;
    if (refusal?.failure.reason === "unsupported") throw refusal;

    const { plan, fired } = this.picker.forCall(rehearsed) ?? {};
    if (fired && plan?.pause) {
      tx.rollback();
      this.picker.save(fired.id);
      throw new Paused(fired, plan.pause, { ...rehearsed, input: call.input });
    }
    if (fired) call.fault = fired;
    if (plan?.lands === "twice") runOperation(tx, operation, raw, key);
    if (plan?.failure?.reason === "reject") {
      // In band, so the request goes on and the fake shapes this one call's answer.
      if (plan.lands === "never") this.takeBack(this.made.length - 1);
      call.ok = false;
      throw new Refusal(plan.failure);
    }
    if (plan) this.broken = { plan, at: this.made.length - 1 };
    if (refusal) throw refusal;
    return result as Output;
  }

  noteRead(record: string): void {
    const call = this.made.at(-1)?.call;
    if (call && !call.read?.includes(record)) call.read = [...(call.read ?? []), record];
  }

  pageSize(wanted: number): number {
    return this.tx.pageSize(wanted);
  }

  warn(message: string): void {
    this.tx.warn(message);
  }

  note({ reason, message = reason }: Failure): void {
    if (reason === "unsupported") this.tx.notice({ kind: "unsupported", message: maskText(message) });
    else if (this.made.length === 0)
      this.warn(`a request was refused before it became a call: ${maskText(message)}`);
  }

  /** Settles what lands, and gives the calls and what is to be done to the reply. */
  close(): { calls: Call[]; plan?: Plan } {
    const calls = this.made.map(({ call }) => call);
    const { plan, at = 0 } = this.broken ?? {};
    if (plan?.lands === "never") {
      // A throttle or a dead token stops a request at the door, before its first mutation.
      const atTheDoor = plan.failure?.reason === "rate_limit" || plan.failure?.reason === "auth";
      this.takeBack(atTheDoor ? 0 : at);
    }
    if (plan?.lands === "late") {
      const writes = this.made.slice(at).flatMap(({ write }) => write ?? []);
      const due = plan.landsAfterMs === undefined ? undefined : this.tx.wall + plan.landsAfterMs;
      this.takeBack(at);
      this.tx.put(deferred, { of: this.tx.seq, caller: this.options.caller, writes, due });
    }
    if (plan?.failure || plan?.wire) for (const call of calls) call.ok = false;
    for (const { fired, op } of this.options.passed) {
      const paused = calls.find((call) => call.op === op);
      if (paused) paused.fault ??= fired;
    }
    for (const { rehearsed, call, conditions } of this.made) {
      if (conditions.under.length > 0) call.under = conditions.under;
      const tookEffect = rehearsed.operation.writes ? call.landed || call.replayed : call.ok;
      if (tookEffect) this.picker.observe(rehearsed, this.options.caller);
    }
    this.picker.save();
    return { calls, plan };
  }

  /** What the jobs that a call has just started would cause if they ran now, so that rules can target it. */
  private foreseen(before: Savepoint): Effect[] {
    const { tx } = this;
    if (!this.picker.targetsEffects()) return [];
    const now = tx.savepoint();
    for (const row of tx.deferredSince(before))
      if (!row.job?.background) runDeferred(tx, this.options.catalog, row);
    const effects = tx.effectsSince(now);
    tx.rollback(now);
    tx.reads.length = 0;
    return effects;
  }

  private takeBack(from: number): void {
    const undone = this.made.slice(from);
    this.tx.rollback(undone[0]?.before);
    for (const { call } of undone) if (call.landed) call.landed = false;
  }

  private keyFor(operation: Operation): string | undefined {
    const { idempotencyKey, keysEverywhere } = this.options;
    if (idempotencyKey === undefined || !operation.writes) return undefined;
    // One GraphQL request has one key for all of its mutations.
    if (operation.idempotency || keysEverywhere) return `${this.made.length} ${idempotencyKey}`;
    this.warn(
      `${operation.id} was sent an Idempotency-Key, which the vendor ignores there: a retry writes again`,
    );
    return undefined;
  }
}
