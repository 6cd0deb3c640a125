// A run as the things that can be held against another run's: turns, calls, refusals and outputs.
import { groupBy } from "../../rules/checks/check.ts";
import { signature } from "../../rules/match/values.ts";
import { type Entry, type Fields, seedEntryOf } from "../../world/journal/entry.ts";
import { type CallRecord, callsOf, effectsOf } from "../../world/journal/records.ts";
import { AGENT_NAME } from "../scenario/agent.ts";
import { Generated } from "./generated.ts";

/** A step as it is shown. */
export interface StepRecord {
  type: "turn" | "call" | "refusal" | "output";
  seq: number;
  agent?: string;
  turn?: number;
  /** What was done and what came of it, as the journal has it. */
  facts: Fields;
}

export interface Step {
  record: StepRecord;
  /** One agent's work in one turn. Only within a lane does order mean anything. */
  lane: string;
  /** The facts, with names in place of generated ids and times. */
  masked: unknown;
  /** Equal for steps that did the same, whatever came of it. */
  deed: string;
  /** The last entry that it can have been an answer to. */
  since: number;
  /** The entry at which its caller had the answer, which a fault may have delayed. */
  answered: number;
}

interface Draft {
  type: StepRecord["type"];
  did: Fields;
  got?: Fields;
}

function laneOf({ by, agent = AGENT_NAME, turn }: Entry): string {
  return JSON.stringify([by === "agent" ? agent : null, turn]);
}

/** Later releases add fields to effects, and one with nothing in it is no difference. */
function filled(data: Fields): Fields {
  const isEmpty = (value: unknown): boolean => value === null || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(data).filter(([, value]) => !isEmpty(value)));
}

/** A request's effects, those that came late too, go with its last call. */
function callDrafts(calls: readonly CallRecord[], effects: readonly Fields[]): Draft[] {
  return calls.map((call, index) => {
    const { op, input, idempotencyKey, ok, status, error, landed, replayed, fault } = call;
    const caused = index === calls.length - 1 ? effects : [];
    return {
      type: "call",
      did: { op, input, idempotencyKey },
      got: { fault: fault?.kind, ok, status, error, landed, replayed, effects: caused },
    };
  });
}

function otherDrafts(entry: Entry): Draft[] {
  if (entry.type === "turn" || entry.type === "interleaved") {
    const { via, text } = (entry.type === "turn" ? entry.prompt : undefined) ?? {};
    const { op, input } = entry.calls?.[0] ?? {};
    return [{ type: "turn", did: { via, text, op, input } }];
  }
  if (entry.type === "delivery") {
    const { output, error, ending, sent } = entry.outcome;
    // After its first line, an error quotes the agent's log.
    const did = { event: sent?.event, output, error: error?.split("\n")[0], ending };
    return [{ type: "output", did, got: { acknowledged: sent?.acknowledged } }];
  }
  const refusals = (entry.notices ?? []).filter(({ kind }) => kind === "unsupported" || kind === "egress");
  return refusals.map(({ message }) => ({ type: "refusal", did: { message } }));
}

/** Lanes in which the agent was handling two deliveries at once, so that its steps have no set order. */
function crowdedLanes(entries: readonly Entry[]): Set<string> {
  const lastEnd = new Map<string, number>();
  const crowded = new Set<string>();
  for (const entry of entries) {
    if (entry.type !== "delivery" || entry.outcome.sent) continue;
    const lane = laneOf(entry);
    if (entry.wall - entry.outcome.durationMs < (lastEnd.get(lane) ?? 0)) crowded.add(lane);
    lastEnd.set(lane, entry.wall);
  }
  return crowded;
}

function learn(entries: readonly Entry[], exactTimes: boolean): Generated {
  const generated = new Generated(seedEntryOf(entries), exactTimes);
  const origins = new Map<number, string>();
  for (const entry of entries) {
    const lane = laneOf(entry);
    const calls = (entry.calls ?? []).map((call) => generated.learnCall(call, entry, lane));
    const cause = "of" in entry ? origins.get(entry.of) : lane;
    const origin = calls.length > 0 ? calls.join() : generated.numbered(`${entry.type} ${cause}`);
    origins.set(entry.seq, origin);
    generated.learnWrites(entry, origin);
  }
  return generated;
}

function bySeq<Item>(items: readonly Item[], seqOf: (item: Item) => number): Map<number, Item[]> {
  const groups = groupBy(items, (item) => String(seqOf(item)));
  return new Map(groups.map((group) => [seqOf(group[0] as Item), group]));
}

export function stepsOf(entries: readonly Entry[], exactTimes: boolean): Step[] {
  const generated = learn(entries, exactTimes);
  const calls = bySeq(callsOf(entries), ({ seq }) => seq);
  const effects = bySeq(effectsOf(entries), ({ seq, of }) => of ?? seq);
  const sights = new Map(entries.flatMap((entry) => (entry.type === "seen" ? [[entry.of, entry.seq]] : [])));
  const crowded = crowdedLanes(entries);
  return entries.flatMap((entry) => {
    const { seq, agent, turn } = entry;
    const lane = laneOf(entry);
    const caused = (effects.get(seq) ?? []).map(({ kind, data }) => ({ kind, data: filled(data) }));
    // A service acknowledges an event whenever it likes, before its work or during it.
    const isUnordered = crowded.has(lane) || (entry.type === "delivery" && entry.outcome.sent !== undefined);
    const began = (entry.type === "request" ? entry.since : undefined) ?? seq - 1;
    return [...callDrafts(calls.get(seq) ?? [], caused), ...otherDrafts(entry)].map(({ type, did, got }) => ({
      record: { type, seq, agent, turn, facts: { ...did, ...got } },
      lane,
      masked: generated.mask({ ...did, ...got }, entry),
      deed: signature([lane, type, generated.mask(did, entry)]),
      since: isUnordered ? 0 : began,
      answered: sights.get(seq) ?? seq,
    }));
  });
}
