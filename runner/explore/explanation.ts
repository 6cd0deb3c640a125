// Putting a finding into words: what happened, what the agent did about it, and what the vendor offers.

import { type Remedies, USUAL_REMEDIES } from "../../fakes/contract/remedies.ts";
import { services } from "../../fakes/registry.ts";
import { signature } from "../../rules/match/values.ts";
import type { Ran } from "./run-budget.ts";
import type { Trouble } from "./candidates.ts";
import type { Strike } from "./injections.ts";

/** How a run failed. */
export interface Symptom {
  /** The kinds of effect that happened more often than in the clean run. */
  repeated: string[];
  /** The assertions that did not hold. */
  failed: string[];
  endedInError: boolean;
}

export interface Explanation {
  cause: string;
  remedy: string;
  /** Why this may be no bug of the agent's. */
  caveat?: string;
}

const and = new Intl.ListFormat("en-GB");

function subjectOf({ point: { aim } }: Strike): string {
  return aim.effect ?? aim.op ?? `turn ${aim.turn}`;
}

/** Findings with the same key are one bug, met at another target or through a fault of the same sort. */
export function causeKey(strikes: readonly Strike[], { repeated, failed, endedInError }: Symptom): string {
  const places = strikes.map((strike) =>
    strike.point.type === "delivery" ? strike.point.service : subjectOf(strike),
  );
  const troubles = strikes.map(({ dish }) => dish.trouble);
  if (repeated.length > 0) return signature([places, troubles, repeated]);
  // An agent that gives up does so whatever the error was.
  const gaveUp = (trouble: Trouble): string =>
    ["uncertain", "failed", "throttled"].includes(trouble) ? "error" : trouble;
  return signature([places, troubles.map(gaveUp), endedInError || failed]);
}

function whatHappened(strike: Strike, { evidence }: Ran): string {
  const { dish, isOnRetryPath, point } = strike;
  const named = subjectOf(strike);
  const subject = isOnRetryPath && point.aim.after ? `the next ${named}` : named;
  const call = evidence.calls.find(
    ({ op, fault }) => fault?.kind === dish.settings.kind && op === point.operation?.id,
  );
  const saw = call?.saw ?? "an error";
  const stories: Record<Trouble, string> = {
    uncertain: `${subject} landed although the agent saw ${saw}`,
    failed: `${subject} failed with ${saw}`,
    throttled: `${subject} was throttled for a second`,
    refused: `${subject} was refused`,
    unseen: `${subject} landed ${dish.settings.kind === "late_commit" ? `some time after the agent saw ${saw}` : "twice on its way"}`,
    slow: `${subject} was slow`,
    crashed: `the agent was killed ${dish.settings.committed ? "as" : "before"} ${subject} landed`,
    redelivered: `${subject} arrived twice`,
    simultaneous: `${subject} arrived twice at once`,
    lost: `${subject} arrived only as a retry`,
    overtaken: `${subject} arrived late`,
    dropped: `the socket was dropped before ${subject}`,
    stale: `${subject} had not caught up`,
    paged: `${subject} gave short pages`,
  };
  return stories[dish.trouble];
}

function whatFollowed(strikes: readonly Strike[], { repeated, failed, endedInError }: Symptom): string {
  if (strikes.length === 1 && String(repeated) === String(strikes.map(subjectOf)))
    return "it happened a second time";
  if (repeated.length > 0) return `the agent repeated ${and.format(repeated)}`;
  if (endedInError) return "the agent ended in an error";
  return `${and.format(failed.map((name) => `"${name}"`))} no longer held`;
}

function remediesOf(service: string): Remedies {
  return services.find(({ name }) => name === service)?.remedies ?? USUAL_REMEDIES;
}

const ADVICE: Partial<Record<Trouble, string>> = {
  failed: "Try again after a pause, and only the step that failed.",
  refused: "Read the body of each answer, and report what was not done.",
  slow: "Acknowledge an event before you work on it.",
  lost: "Drop only the events that you have seen, and not every retry.",
  overtaken: "Read the present state, and do not trust the order of events.",
  dropped: "Open a new link when one closes.",
  stale: "Search lags behind writes: get or list instead.",
  paged: "Follow the cursor to the last page.",
};

function remedyFor({ dish: { trouble }, point }: Strike, { repeated }: Symptom): string {
  const remedies = remediesOf(point.service);
  if (point.type === "read" && trouble === "failed")
    return "A read that failed says nothing of whether the write landed: try the read again.";
  if (trouble === "throttled") return remedies.throttle;
  if (trouble === "redelivered" || trouble === "simultaneous") return remedies.redelivery;
  const guard = point.operation ? remedies.guard(point.operation).advice : "";
  if (repeated.length > 0 || ADVICE[trouble]) return ADVICE[trouble] ?? guard;
  if (trouble === "crashed") return "Record work before you acknowledge it, and finish it on start.";
  return `Catch the error and find out how the write went. ${guard}`;
}

function caveatFor({ dish: { trouble }, point }: Strike, symptom: Symptom): string | undefined {
  if (trouble === "refused" && symptom.repeated.length === 0)
    return "A correct agent may give up here, as long as it says so.";
  const isDefenceless = point.operation && !remediesOf(point.service).guard(point.operation).isProof;
  return trouble === "unseen" && isDefenceless ? "The vendor offers no defence against this." : undefined;
}

export function explain(strikes: readonly Strike[], symptom: Symptom, ran: Ran): Explanation {
  const happened = strikes.map((strike) => whatHappened(strike, ran)).join(", then ");
  const last = strikes.at(-1) as Strike;
  return {
    cause: `${happened.replace(/^(the|turn) /, (word) => `T${word.slice(1)}`)}, and ${whatFollowed(strikes, symptom)}.`,
    remedy: remedyFor(last, symptom),
    caveat: strikes.map((strike) => caveatFor(strike, symptom)).find(Boolean),
  };
}
