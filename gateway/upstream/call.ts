// Sending a journaled call on to its upstream, and journaling how that went.

import { mediaType } from "../../fakes/contract/http.ts";
import type { Operation } from "../../fakes/contract/service.ts";
import { adjustCounts } from "../../rules/faults/armed.ts";
import { FaultPicker, type Picked } from "../../rules/faults/picker.ts";
import type { Call, Forwarded, Notice } from "../../world/journal/entry.ts";
import { unmasked } from "../../world/redaction/masking.ts";
import type { Transaction } from "../../world/transaction.ts";
import type { Answer } from "../calls/dispatch.ts";
import { type Exchanged, exchange, type UpstreamRequest } from "./request.ts";

/** How long a write's answer is still awaited once no client is waiting for it. */
const PATIENCE_MS = 10_000;

export interface UpstreamCall extends UpstreamRequest {
  base: URL;
  operation: Operation;
  call: Call;
  origin: Answer["origin"];
  departed: AbortSignal;
  /** The call's fault is still to be carried out, unlike a pause, which is over. */
  isPlanned: boolean;
}

interface Fate {
  /** The fault that the answer's event stream is to meet. */
  stream?: Picked;
  /** The call's own fault is off, and the client is to get the server's answer. */
  spared?: boolean;
}

export function nameOf({ request, base }: UpstreamCall): string {
  return `the upstream ${request.host} (${base.origin})`;
}

export function isEventStream({ answer }: Exchanged): boolean {
  return (
    answer !== undefined && mediaType(answer) === "text/event-stream" && !answer.headers["content-encoding"]
  );
}

/** `gaveUp` is the gateway's doing, and `wasLeft` says that the client went while the server had yet to answer. */
function troubleWith(
  errand: UpstreamCall,
  exchanged: Exchanged,
  gaveUp: boolean,
  wasLeft: boolean,
): Notice | undefined {
  const name = nameOf(errand);
  const tooSlow: Notice = { kind: "warning", excuses: true, message: `${name} did not answer in time` };
  if (exchanged.answer) {
    const { statusCode = 0 } = exchanged.answer;
    const message = `${name} answered ${statusCode} by itself, with no fault`;
    if (statusCode >= 500 || (statusCode === 429 && errand.operation.incidental))
      return { kind: "warning", excuses: true, message };
    return wasLeft ? tooSlow : undefined;
  }
  if (exchanged.unreached && (!gaveUp || errand.operation.writes))
    return { kind: "incomplete", message: `${name} is down: ${exchanged.error}` };
  if (gaveUp) return tooSlow;
  return { kind: "incomplete", message: `${name} went down before it answered: ${exchanged.error}` };
}

/**
 * As with a fake, a fault that lands its write is not spent on one that fails. Gives whether the client can
 * still be spared it.
 */
function keepFault(tx: Transaction, errand: UpstreamCall, status = 0): boolean {
  const { operation, call, origin } = errand;
  if (!call.fault || !errand.isPlanned || !operation.writes || status < 400) return false;
  const isLate = call.fault.lands === "late";
  if (isLate) tx.warn(`${nameOf(errand)} answered ${status} to the late write of #${origin.seq}`);
  // A conflict with the retry that overtook it is just what a late write is meant to bring about.
  if (!(isLate && status === 409)) adjustCounts(tx, call.fault.id, { fired: -1 });
  return !isLate;
}

function pickStreamFault(tx: Transaction, { operation, call, origin }: UpstreamCall): Picked | undefined {
  const input = unmasked(call.input);
  const effects = operation.foresee?.(input) ?? [];
  const picker = new FaultPicker(tx);
  const picked = picker.forCall(
    { operation, input, agent: origin.caller.agent, effects, refused: false },
    true,
  );
  picker.save();
  if (picked) adjustCounts(tx, picked.fired.id, { pending: 1 });
  return picked;
}

function record(tx: Transaction, errand: UpstreamCall, exchanged: Exchanged, isRepeat: boolean): Fate {
  const { operation, call, origin, request, departed } = errand;
  const forwarded: Forwarded = exchanged.answer ? { status: exchanged.answer.statusCode } : { ...exchanged };
  const idempotency_key = request.headers["idempotency-key"]?.toString();
  for (const effect of forwarded.unreached ? [] : (operation.effects ?? []))
    tx.emit(effect, { ...call.input, idempotency_key, status: forwarded.status });

  const spared = !isRepeat && keepFault(tx, errand, forwarded.status);
  const isOpenToFault = isEventStream(exchanged) && !call.fault && !departed.aborted;
  const stream = isOpenToFault ? pickStreamFault(tx, errand) : undefined;
  tx.record({
    type: "late",
    of: origin.seq,
    ...origin.caller,
    forwarded: { ...forwarded, fault: stream?.fired, ...(spared && { spared }) },
  });
  return { stream, spared };
}

/** Journals something about an errand, unless its world has been reset since. */
export function journalOf<Result>(
  errand: UpstreamCall,
  work: (tx: Transaction) => Result,
): Promise<Result | undefined> {
  const { journal } = errand.connection.site.world;
  return journal.transact("agent", (tx) =>
    journal.seed.epoch === errand.origin.epoch ? work(tx) : undefined,
  );
}

export function notify(
  errand: UpstreamCall,
  notice: Notice,
  alongside?: (tx: Transaction) => void,
): Promise<void> {
  const { world, activity } = errand.connection.site;
  const write = (tx: Transaction): void => {
    alongside?.(tx);
    tx.notice(notice);
    tx.record({ type: "notice", ...errand.origin.caller });
  };
  return activity.during(() => journalOf(errand, write)).catch((error) => world.noteOutage(error));
}

export function discard(exchanged: Exchanged): void {
  if (exchanged.answer) (exchanged.upgraded ?? exchanged.answer).destroy();
}

/** Forwards the request once. `isRepeat` is for the second copy of a duplicated write. */
export async function runErrand(
  errand: UpstreamCall,
  isRepeat = false,
): Promise<Fate & { exchanged: Exchanged }> {
  const { departed, operation, call } = errand;
  const abandoned = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const giveUpSoon = (): void => {
    timer = setTimeout(() => abandoned.abort(), operation.writes || call.fault ? PATIENCE_MS : 0);
  };
  const wasAwaited = !departed.aborted && call.fault?.lands !== "late";
  if (departed.aborted) giveUpSoon();
  else departed.addEventListener("abort", giveUpSoon);
  const outcome = await exchange(errand, errand.base, abandoned.signal);
  departed.removeEventListener("abort", giveUpSoon);
  clearTimeout(timer);

  const gaveUp = abandoned.signal.aborted;
  const exchanged = gaveUp && !outcome.answer ? { ...outcome, error: "no answer in time" } : outcome;
  const trouble = troubleWith(errand, exchanged, gaveUp, wasAwaited && departed.aborted);
  try {
    const fate = await journalOf(errand, (tx) => {
      if (trouble) tx.notice(trouble);
      return record(tx, errand, exchanged, isRepeat);
    });
    return { exchanged, ...fate };
  } catch (error) {
    discard(exchanged);
    throw error;
  }
}
