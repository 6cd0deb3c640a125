// The places in a run at which a fault could strike, named so that the name also fits a run that goes differently.
import type { Catalog } from "../../fakes/catalog.ts";
import type { Operation } from "../../fakes/contract/operation.ts";
import type { Evidence } from "../../rules/checks/evidence.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { matches } from "../../rules/match/match.ts";
import { signature } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { CallRecord, EffectRecord } from "../../world/journal/records.ts";
import { type Subscriber, subscribers } from "../../world/outbox.ts";
import type { Scenario } from "../scenario/scenario.ts";

/** A fault's targeting. `after` is the occurrence, counted from 0. */
export interface Aim {
  op?: string;
  effect?: string;
  writes?: boolean;
  where?: Fields;
  agent?: string;
  after?: number;
  turn?: number;
}

export interface Point {
  type: "write" | "read" | "delivery";
  aim: Aim;
  seq: number;
  operation?: Operation;
  /** The service that answers the call, or that sends the event. */
  service: string;
  /** A write that is unlikely to do harm twice: it has a key, or it only sets a value. */
  isGuarded?: boolean;
  /** A delivery that its vendor may send again, as it would not a click or a command. */
  isRetried?: boolean;
  /** How a delivery travels, unless it is handed to the agent. */
  sent?: { overSocket: boolean };
}

export function nameOf({ aim }: Point): string {
  return signature(aim);
}

/** Keeps the targets that the scenario itself names. Others, such as a message's ts, differ from run to run. */
export function stableTargets(scenario: Scenario): (fields: Fields, names?: readonly string[]) => Fields {
  const words = new Set(JSON.stringify([scenario.seed, scenario.turns]).match(/\w+(?:[.-]\w+)*/g));
  const isStable = (value: unknown): boolean =>
    ["string", "number"].includes(typeof value) && words.has(String(value));
  return (fields, names = []) =>
    Object.fromEntries(names.filter((name) => isStable(fields[name])).map((name) => [name, fields[name]]));
}

export function operationOf({ op, landed }: CallRecord, catalog: Catalog): Operation | undefined {
  return catalog.operations.find(({ id, writes }) => id === op && writes === (landed !== undefined));
}

export function effectsOfCall(call: CallRecord, evidence: Evidence, catalog: Catalog): EffectRecord[] {
  const kinds = operationOf(call, catalog)?.effects ?? [];
  return evidence.effects.filter(
    ({ seq, of = seq, kind }) => of === call.seq && kinds.some((one) => one.kind === kind),
  );
}

interface Seen {
  call: CallRecord;
  operation: Operation;
  /** With the one that a fault kept from happening. The one that the call is named after is first. */
  effects: { kind: string; data: Fields }[];
}

function callsIn(evidence: Evidence, catalog: Catalog): Seen[] {
  const rules = new Map(faultStatuses(evidence.tables).map(({ id, rule }) => [id, rule]));
  const isReply = (effect: EffectRecord): number => Number(Boolean(evidence.kindOf(effect)?.answers));
  return evidence.calls.flatMap((call) => {
    const operation = operationOf(call, catalog);
    const isRefused = call.error !== undefined && !call.fault;
    if (!operation || (operation.writes && isRefused)) return [];
    const happened = effectsOfCall(call, evidence, catalog).sort((a, b) => isReply(b) - isReply(a));
    const prevented = rules.get(call.fault?.id ?? "")?.effect;
    const effects = happened.length === 0 && prevented ? [{ kind: prevented, data: {} }] : happened;
    return { call, operation, effects };
  });
}

function isHitBy(
  { op, effect, writes, where = {}, agent }: Aim,
  { call, operation, effects }: Seen,
): boolean {
  if (agent !== undefined && agent !== call.agent) return false;
  if (effect === undefined)
    return op === call.op && (writes ?? operation.writes) === operation.writes && matches(call.input, where);
  return effects.some(({ kind, data }) => kind === effect && matches({ ...call.input, ...data }, where));
}

function callPoints(scenario: Scenario, evidence: Evidence, catalog: Catalog): Point[] {
  const stable = stableTargets(scenario);
  const calls = callsIn(evidence, catalog);
  return calls.flatMap(({ call, operation, effects: [effect] }, index): Point | [] => {
    const kind = catalog.effects.find((one) => one.kind === effect?.kind);
    if (kind?.incidental) return [];
    const inName = effect?.kind.split(".") ?? [];
    const where = stable(
      call.input,
      operation.target?.filter((field) => !inName.includes(String(call.input[field]))),
    );
    const isAmbiguous = catalog.operations.some((one) => one.id === call.op && one !== operation);
    const aim: Aim = {
      // By its effect where it has one, so that the fault also finds an agent that takes another route.
      ...(effect
        ? { effect: effect.kind }
        : { op: call.op, ...(isAmbiguous && { writes: operation.writes }) }),
      ...(Object.keys(where).length > 0 && { where }),
      ...(scenario.agents && call.agent && { agent: call.agent }),
    };
    const after = calls.slice(0, index).filter((earlier) => isHitBy(aim, earlier)).length;
    return {
      type: operation.writes ? "write" : "read",
      aim: after > 0 ? { ...aim, after } : aim,
      seq: call.seq,
      operation,
      service: call.op.replace(/\..*/, ""),
      isGuarded: Boolean((call.idempotencyKey && !call.keyIgnored) || kind?.repeatable || kind?.revises),
    };
  });
}

function deliveryPoints({ entries }: Evidence): Point[] {
  const overSocket = entries.some(({ changes = [] }) =>
    changes.some(([table, , row]) => table === subscribers.name && row && !(row as Subscriber).url),
  );
  return entries.flatMap((entry): Point | [] => {
    if (entry.type !== "turn") return [];
    const { seq, turn, prompt } = entry;
    const isSent = entries.some((one) => one.type === "sending" && one.of === seq);
    const isHanded = entries.some((one) => one.type === "delivery" && one.turn === turn && !one.outcome.sent);
    if (!isSent && !isHanded) return [];
    const sent = isSent ? { overSocket } : undefined;
    return {
      type: "delivery",
      aim: { turn },
      seq,
      service: prompt?.via ?? "none",
      isRetried: !prompt?.interactive,
      sent,
    };
  });
}

export function pointsIn(scenario: Scenario, evidence: Evidence, catalog: Catalog): Point[] {
  // With no turns the agent is only started, and there is no delivery to repeat.
  const deliveries = scenario.turns.length > 0 ? deliveryPoints(evidence) : [];
  return [...deliveries, ...callPoints(scenario, evidence, catalog)].sort((a, b) => a.seq - b.seq);
}
