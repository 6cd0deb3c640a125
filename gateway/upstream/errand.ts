// Sending a journaled call on to its upstream, and journaling how that went.
import { mediaType } from "../../fakes/http.ts";
import type { Operation } from "../../fakes/service.ts";
import type { StreamPlan } from "../../rules/faults/fault.ts";
import { FaultPicker, type Picked } from "../../rules/faults/picker.ts";
import type { Call, Forwarded, Notice } from "../../world/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import type { Answer } from "../dispatch.ts";
import { type Exchanged, exchange, type Passage } from "./exchange.ts";

/** How long a write's answer is still awaited once no client is waiting for it. */
const PATIENCE_MS = 10_000;

export interface Errand extends Passage {
  base: URL;
  operation: Operation;
  call: Call;
  origin: Answer["origin"];
  departed: AbortSignal;
}

export function nameOf({ request, base }: Errand): string {
  return `the upstream ${request.host} (${base.origin})`;
}

export function isEventStream({ answer }: Exchanged): boolean {
  return (
    answer !== undefined && mediaType(answer) === "text/event-stream" && !answer.headers["content-encoding"]
  );
}

function troubleWith(errand: Errand, exchanged: Exchanged, gaveUp: boolean): Notice | undefined {
  const name = nameOf(errand);
  if (exchanged.answer) {
    const { statusCode = 0 } = exchanged.answer;
    const message = `${name} answered ${statusCode} by itself, with no fault`;
    return [502, 503, 504].includes(statusCode) ? { kind: "warning", excuses: true, message } : undefined;
  }
  if (exchanged.unreached && (!gaveUp || errand.operation.writes))
    return { kind: "incomplete", message: `${name} is down: ${exchanged.error}` };
  if (gaveUp) return { kind: "warning", excuses: true, message: `${name} did not answer in time` };
  return { kind: "incomplete", message: `${name} went down before it answered: ${exchanged.error}` };
}

function record(tx: Transaction, errand: Errand, exchanged: Exchanged): StreamPlan | undefined {
  const { operation, call, origin, request } = errand;
  const forwarded: Forwarded = exchanged.answer ? { status: exchanged.answer.statusCode } : { ...exchanged };
  const effects = operation.foresee?.(call.input) ?? [];
  const idempotency_key = request.headers["idempotency-key"]?.toString();
  for (const effect of forwarded.unreached ? [] : (operation.effects ?? []))
    tx.emit(effect, { ...call.input, idempotency_key, status: forwarded.status });

  let picked: Picked | undefined;
  if (isEventStream(exchanged) && !call.fault) {
    const picker = new FaultPicker(tx);
    picked = picker.forCall(
      { operation, input: call.input, agent: origin.caller.agent, effects, refused: false },
      true,
    );
    picker.save();
  }
  tx.record({
    type: "late",
    of: origin.seq,
    ...origin.caller,
    forwarded: { ...forwarded, fault: picked?.fired },
  });
  return picked?.plan.stream;
}

/** Journals something about an errand, unless its world has been reset since. */
export function journalOf<Result>(
  errand: Errand,
  work: (tx: Transaction) => Result,
): Promise<Result | undefined> {
  const { journal } = errand.connection.site.world;
  return journal.transact("agent", (tx) =>
    journal.seed.epoch === errand.origin.epoch ? work(tx) : undefined,
  );
}

export function discard(exchanged: Exchanged): void {
  if (exchanged.answer) (exchanged.upgraded ?? exchanged.answer).destroy();
}

/** Forwards the request once. `stream` is the fault, if any, that its answer is to meet. */
export async function runErrand(errand: Errand): Promise<{ exchanged: Exchanged; stream?: StreamPlan }> {
  const { departed, operation, call } = errand;
  const abandoned = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const giveUpSoon = (): void => {
    timer = setTimeout(() => abandoned.abort(), operation.writes || call.fault ? PATIENCE_MS : 0);
  };
  if (departed.aborted) giveUpSoon();
  else departed.addEventListener("abort", giveUpSoon);
  const outcome = await exchange(errand, errand.base, abandoned.signal);
  departed.removeEventListener("abort", giveUpSoon);
  clearTimeout(timer);

  const gaveUp = abandoned.signal.aborted;
  const exchanged = gaveUp && !outcome.answer ? { ...outcome, error: "no answer in time" } : outcome;
  const trouble = troubleWith(errand, exchanged, gaveUp);
  try {
    const stream = await journalOf(errand, (tx) => {
      if (trouble) tx.notice(trouble);
      return record(tx, errand, exchanged);
    });
    return { exchanged, stream };
  } catch (error) {
    discard(exchanged);
    throw error;
  }
}
