// The calls that a `hold` keeps waiting. They are rows, so rivals on different gateways see each other.
import type { Caller, Fields } from "../../world/journal/entry.ts";
import type { Table, Tables } from "../../world/state/table.ts";
import type { Transaction } from "../../world/transaction.ts";
import { fitsGlob } from "../match/glob.ts";
import { matches } from "../match/match.ts";
import { isNamedBy, type OperationInfo } from "../vocabulary.ts";
import { countsOf, faultCounts } from "./armed.ts";
import type { Hold } from "./fault.ts";
import type { Awaited } from "./pauses/hold.ts";

export interface CallFacts {
  operation: Pick<OperationInfo, "id" | "tool">;
  input: Fields;
  agent?: string;
}

export interface Held extends CallFacts {
  /** The entry that paused it. */
  seq: number;
  fault: string;
  /** Tells the processes that wait apart. */
  who: string;
  until?: Awaited;
  /** Real time. The row of a gateway that died is ignored from then on. */
  endsAt: number;
  /** It is in a circle of holds that has been reported. */
  inCircle?: boolean;
}

const held: Table<Held, "seq"> = {
  name: "held_calls",
  key: (row) => row.seq,
  indexes: { seq: (row) => [row.seq] },
};

export function fits({ agent, op = "*", where = {} }: Awaited, call: CallFacts): boolean {
  const isTheirs = agent === undefined || (call.agent !== undefined && fitsGlob(call.agent, agent));
  return isTheirs && isNamedBy(call.operation, op) && matches(call.input, where);
}

function waiting(tx: Transaction): Held[] {
  return tx.count(held) === 0 ? [] : [...tx.scan(held, "seq")].filter(({ endsAt }) => endsAt > tx.wall);
}

/** Whether calls are gathering at this fault, so that one more joins them and is not a new firing. */
export function isGathering(tx: Transaction, fault: string): boolean {
  return waiting(tx).some((row) => row.fault === fault && row.until === undefined);
}

/** Tells processes apart, as far as they are known. */
export function whoIs({ agent, turn, delivery }: Caller): string | undefined {
  return agent === undefined ? undefined : [agent, turn, delivery].join(" ");
}

export function beginHold(tx: Transaction, fault: string, hold: Hold, call: CallFacts, caller: Caller): Held {
  const { operation, input, agent } = call;
  const who = whoIs(caller) ?? `#${tx.seq}`;
  const facts = { operation: { id: operation.id, tool: operation.tool }, input, agent };
  const row = tx.put(held, {
    ...facts,
    seq: tx.seq,
    fault,
    who,
    until: hold.until,
    endsAt: tx.wall + hold.timeoutMs,
  });
  const company = waiting(tx).filter((one) => one.fault === fault);
  if (hold.agents !== undefined && new Set(company.map((one) => one.who)).size >= hold.agents) {
    for (const one of company) tx.delete(held, one.seq);
  }
  return row;
}

export function isReleased(tables: Tables, { seq, fault }: Held): boolean {
  return tables.get(held, seq) === undefined || countsOf(tables, fault).met === true;
}

/** The held calls that lead from `row` back to itself, each waiting for the agent or the call of the next. */
function circleFrom(
  row: Held,
  all: readonly Held[],
  path: readonly Held[] = [row],
): readonly Held[] | undefined {
  const { until } = path.at(-1) as Held;
  const awaited = all.filter(
    (one) => until && (until.agent === undefined ? fits(until, one) : fits({ agent: until.agent }, one)),
  );
  for (const next of awaited) {
    if (next.seq === row.seq && path.length > 1) return path;
    const circle = path.some(({ seq }) => seq === next.seq)
      ? undefined
      : circleFrom(row, all, [...path, next]);
    if (circle) return circle;
  }
  return undefined;
}

/** Lets a call go on, and says how its hold ended. */
export function endHold(tx: Transaction, row: Held): string {
  const released = isReleased(tx, row);
  const circle = released ? undefined : circleFrom(row, [...tx.scan(held, "seq")]);
  const inCircle = circle ?? tx.get(held, row.seq)?.inCircle;
  for (const one of circle ?? []) tx.put(held, { ...one, inCircle: true });
  tx.delete(held, row.seq);
  if (circle) {
    const links = circle.map(({ agent = "a caller", operation, until }) => {
      return `${agent} was held at ${operation.id} until ${[until?.agent, until?.op].filter(Boolean).join("'s ")}`;
    });
    tx.warn(
      `holds waited on each other until one timed out, so the order was not forced: ${links.join("; ")}`,
    );
  }
  if (released) return row.until ? "held until the awaited call" : "held until its rivals came";
  if (!inCircle) tx.put(faultCounts, { ...countsOf(tx, row.fault), gaveUpOn: row.who });
  return "held, but nobody came";
}
