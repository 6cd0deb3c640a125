// What happened in a world, with no judgement of it.
import type { Catalog } from "../../fakes/catalog.ts";
import { describeCall, summarize } from "../../rules/checks/describe.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { type FaultStatus, faultStatuses } from "../../rules/faults/armed.ts";
import { describeRule } from "../../rules/faults/rule.ts";
import { show } from "../../rules/match/values.ts";
import { realClock } from "../../world/clock.ts";
import type { Entry, Outcome } from "../../world/journal/entry.ts";
import {
  type CallRecord,
  callsOf,
  type EffectRecord,
  effectsOf,
  noticesOf,
} from "../../world/journal/records.ts";
import { State } from "../../world/state/state.ts";
import { AGENT_NAME } from "../scenario/agent.ts";
import { warningLines } from "./terminal.ts";
import { counted, type Paint, printable } from "./text.ts";

export interface Report {
  calls: CallRecord[];
  effects: EffectRecord[];
  faults: FaultStatus[];
  unsupported: string[];
  /** Why nothing about this world can be trusted. */
  incomplete: string[];
  warnings: string[];
}

export function reportOf(entries: readonly Entry[]): Report {
  return {
    calls: callsOf(entries),
    effects: effectsOf(entries),
    faults: faultStatuses(State.of(entries)),
    unsupported: noticesOf(entries, "unsupported"),
    incomplete: noticesOf(entries, "incomplete"),
    warnings: (["failure", "egress", "warning"] as const).flatMap((kind) => noticesOf(entries, kind)),
  };
}

export function describeStatus({ id, rule, fired, until }: FaultStatus): string {
  const ends =
    until === undefined ? "" : `, ${Date.parse(until) > realClock.now() ? "until" : "ended"} ${until}`;
  return printable(
    `${id} ${describeRule(rule)}: ${fired === 0 ? "never fired" : `fired ${counted(fired, "time")}`}${ends}`,
  );
}

function describeSequel({ of, job, forwarded }: Extract<Entry, { type: "late" }>): string {
  if (!forwarded) return job ? `the job of #${of} ran` : `the write of #${of} landed`;
  const { status, error } = forwarded;
  return status
    ? `the upstream answered #${of} with ${status}`
    : `the upstream did not answer #${of}: ${error}`;
}

function nameOf({ agent = AGENT_NAME }: Entry): string {
  return agent === AGENT_NAME ? "the agent" : agent;
}

function describeSending(entry: Extract<Entry, { type: "sending" }>): string {
  const notes = [`from #${entry.of}`, entry.retries > 0 && `retry ${entry.retries}`, entry.fault];
  return `${entry.event} goes to ${nameOf(entry)} (${notes.filter(Boolean).join(", ")})`;
}

function describeOutcome({ output, error, ending, sent, durationMs }: Outcome): string {
  if (error !== undefined) return error.replace(/\n.*/s, "");
  if (sent?.acknowledged) return `acknowledged ${sent.event} after ${durationMs} ms`;
  if (sent)
    return sent.status
      ? `answered ${sent.event} with ${sent.status}`
      : `did not get to acknowledge ${sent.event}`;
  return `${ending === "interrupted" ? "stopped at an interrupt" : "finished"}${output ? `: ${show(output)}` : ""}`;
}

/** The journal in order: turns, calls, and under each call what it made happen. */
function timeline(entries: readonly Entry[], catalog: Catalog, paint: Paint): string[] {
  const evidence = new Evidence(entries, catalog);
  const lines = entries.map((entry): string[] => {
    if (entry.type === "late") return [printable(`  #${entry.seq} ${describeSequel(entry)}`)];
    if (entry.type === "interleaved") return [`  #${entry.seq} a person does ${entry.calls?.[0]?.op}`];
    if (entry.type === "sending")
      return [paint("dim", printable(`  #${entry.seq} ${describeSending(entry)}`))];
    if (entry.type === "delivery")
      return [paint("dim", printable(`  ${nameOf(entry)} ${describeOutcome(entry.outcome)}`))];
    if (entry.type !== "turn") return [];
    const what = entry.prompt
      ? `via ${entry.prompt.via}: ${show(entry.prompt.text)}`
      : `a person does ${entry.calls?.[0]?.op}`;
    return [paint("bold", printable(`  turn ${entry.turn} ${what}`))];
  });
  for (const call of evidence.calls) {
    const line = printable(`  ${describeCall({ ...call, turn: undefined })}`);
    lines[call.seq]?.push(call.ok && !call.fault ? line : paint("yellow", line));
  }
  for (const effect of evidence.effects) {
    lines[effect.seq]?.push(
      paint("green", printable(`      → ${effect.kind} ${summarize(effect, evidence)}`)),
    );
  }
  return lines.flat();
}

export interface Scope {
  /** Keep only the end of a long timeline. */
  most?: number;
  /** In a shared world: only what this agent did, from this entry on. */
  agent?: string;
  from?: number;
}

/** Other entries keep only their row changes, so that numbers and fault counts stay right. */
function narrowed(entries: readonly Entry[], { agent, from = 0 }: Scope): readonly Entry[] {
  if (agent === undefined) return entries;
  return entries.map((entry) => {
    const { seq, at, wall, changes } = entry;
    const isOurs =
      seq >= from && (entry.agent === agent || (entry.type === "notice" && entry.agent === undefined));
    return isOurs || entry.type === "seed"
      ? entry
      : { seq, at, wall, changes, type: "faults", by: "operator" };
  });
}

export function formatActivity(
  all: readonly Entry[],
  catalog: Catalog,
  paint: Paint,
  scope: Scope = {},
): string {
  const { most = Number.POSITIVE_INFINITY } = scope;
  const entries = narrowed(all, scope);
  const { calls, effects, faults, unsupported, incomplete, warnings } = reportOf(entries);
  const lines = timeline(entries, catalog, paint);
  const skipped = Math.max(0, lines.length - most);
  return [
    `${counted(calls.length, "call")}, ${counted(effects.length, "effect")}`,
    ...(skipped > 0 ? [`  … ${counted(skipped, "earlier line")} left out`] : []),
    ...lines.slice(skipped),
    ...faults.map((status) => `  fault ${describeStatus(status)}`),
    ...unsupported.map((message) => `  ${paint("red", "unsupported:")} ${printable(message)}`),
    ...incomplete.map((message) => `  ${paint("red", "incomplete:")} ${printable(message)}`),
    ...warningLines(warnings, paint),
  ].join("\n");
}
