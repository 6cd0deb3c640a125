// A service's turn counts as over once the gateway has been quiet for long enough. A model on loopback, or a timer, cannot be
// seen from the gateway, so the wait follows what the agent has done so far.
import type { Catalog } from "../../fakes/catalog.ts";
import { deliveryFaultNamed } from "../../rules/faults/registry.ts";
import type { Entry } from "../../world/journal/entry.ts";
import { SERVICE_QUIET_MS } from "../agents/driver.ts";

const THINKING_MS = 10_000;
/** The vendors' SDKs make their first retry within 2 s. */
const BACKOFF_MS = 5000;

function wasDelivered(entries: readonly Entry[]): boolean {
  const deliveries = entries.flatMap((entry) => (entry.type === "delivery" ? [entry.outcome] : []));
  return deliveries.length > 0
    ? deliveries.some(({ sent, error }) => sent?.acknowledged ?? error === undefined)
    : entries.some((entry) => entry.type === "turn" && entry.prompt);
}

/** Where an answer is due, a reaction or a tag is only a sign that one is coming. */
function hasActed(entries: readonly Entry[], catalog: Catalog): boolean {
  const kinds = entries
    .flatMap(({ by, effects = [] }) => (by === "agent" ? effects : []))
    .map(({ kind }) => kind);
  return entries.some((entry) => entry.type === "turn" && entry.prompt?.conversation)
    ? catalog.effects.some(({ kind, answers }) => answers && kinds.includes(kind))
    : kinds.length > 0;
}

/** A call that a fault broke may yet be made again. */
function backoffIn(entries: readonly Entry[]): number {
  const lastCalls = new Map(
    entries.flatMap(({ agent, calls = [] }) => calls.map((call) => [`${agent} ${call.op}`, call] as const)),
  );
  const waits = [...lastCalls.values()].map(({ ok, fault }) =>
    fault && !ok ? BACKOFF_MS + (fault.retryAfter ?? 0) * 1000 : 0,
  );
  return Math.max(0, ...waits);
}

/** Gives the longest gap before a request, since an agent that has paused to think may do so again. */
function longestGapIn(entries: readonly Entry[]): number {
  const gaps = entries.map((entry, index) =>
    entry.type === "request" ? entry.wall - (entries[index - 1] ?? entry).wall : 0,
  );
  return gaps.reduce((a, b) => Math.max(a, b), 0);
}

/** Gives the time until which an unanswered event may still be answered, or an uncertain write be sent again. */
function lateAnswerDeadline(entries: readonly Entry[], catalog: Catalog): number {
  const replies = new Set(catalog.effects.filter(({ answers }) => answers).map(({ kind }) => kind));
  const turns = entries.filter((entry) => entry.type === "turn" && entry.prompt?.conversation);
  const unanswered = turns.flatMap(({ seq, turn }) => {
    const sent = entries.filter(
      (entry) =>
        entry.type === "sending" && entry.of === seq && !deliveryFaultNamed(entry.fault)?.neverArrives,
    );
    const answers = entries.filter(
      (entry) =>
        entry.by === "agent" && entry.turn === turn && entry.effects?.some(({ kind }) => replies.has(kind)),
    );
    return sent.length > answers.length ? sent : [];
  });
  const uncertain = entries.filter(({ calls }) =>
    calls?.some(({ ok, landed, fault }) => fault && landed && !ok),
  );
  return [...unanswered, ...uncertain].reduce((latest, { wall }) => Math.max(latest, wall + THINKING_MS), 0);
}

/** After the last turn nothing else will notice a late second answer. `entries` are the whole run's. */
export function finalQuietPeriod(entries: readonly Entry[], catalog: Catalog): number {
  return lateAnswerDeadline(entries, catalog) - (entries.at(-1)?.wall ?? 0);
}

/** `entries` are those since the turn began. */
export function quietPeriod(entries: readonly Entry[], catalog: Catalog): number {
  const thinking =
    wasDelivered(entries) && !hasActed(entries, catalog)
      ? THINKING_MS
      : Math.min(THINKING_MS, SERVICE_QUIET_MS + longestGapIn(entries));
  return Math.max(thinking, backoffIn(entries));
}
