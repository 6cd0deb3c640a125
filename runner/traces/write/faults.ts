// A fault for each call that failed.
import { matches } from "../../../rules/match/match.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Failed } from "../timeline/failure.ts";
import type { Write } from "../replay/repeats.ts";
import type { Replayed } from "../replay/replay.ts";
import { CUSTOM } from "../timeline/routing.ts";
import type { Remarked } from "../trace.ts";

export function whereIfAny(where: Fields): { where?: Fields } {
  return Object.keys(where).length > 0 ? { where } : {};
}

/** A vendor's write is aimed at by its effect, so that it fails by whichever route the fixed agent takes. */
function aimAt(call: Replayed, earlier: readonly Replayed[]): { aim: Fields; after: number } {
  const effect = call.effects.find(({ about }) => about?.says) ?? call.effects[0];
  if (!effect || call.isBlind || call.service === CUSTOM)
    return { aim: { op: call.op }, after: earlier.filter(({ op }) => op === call.op).length };
  const { kind, where } = effect;
  const alike = earlier.filter(({ effects }) =>
    effects.some((one) => one.kind === kind && matches(one.data, where)),
  );
  return { aim: { effect: kind, ...whereIfAny(where) }, after: alike.length };
}

function remarkOn({ label, writes }: Replayed, { evidence, isUncertain, fault }: Failed): string {
  const lines = [`${label}: ${evidence}`];
  if (writes && isUncertain) lines.push("The agent could not know whether the write landed. Here it does.");
  else if (writes && fault.kind === "error")
    lines.push("Add `committed: true` if the write landed all the same.");
  if (fault.delayMs) lines.push("delayMs outlasts the agent's own timeout. Shorten both for a quicker run.");
  return lines.join("\n");
}

/**
 * A fixed agent may never make some of these calls, and a fault that does not fire makes its run incomplete.
 * So only the one at the heart of the incident has to.
 */
function keyFailure(failures: readonly Replayed[], writes: readonly Write[]): Replayed | undefined {
  const isAvoidable = (call: Replayed): boolean => {
    const isRedelivered = call.position >= (call.turn?.repeatedAt ?? Number.POSITIVE_INFINITY);
    const followsWrite = writes.some(({ by }) => by.turn === call.turn && by.position < call.position);
    return (isRedelivered && followsWrite) || writes.some(({ by, repeats }) => by === call && repeats);
  };
  const needed = failures.filter((call) => !isAvoidable(call));
  // A refusal is often of a mistake, which the fix removes.
  return (
    needed.find((call) => call.writes && call.landed) ??
    needed.find(({ failed }) => failed?.fault.kind !== "reject")
  );
}

export function faultsFor(calls: readonly Replayed[], writes: readonly Write[]): Remarked[] {
  const failures = calls.filter(({ failed, op }) => failed && op);
  const key = keyFailure(failures, writes);
  const faults: { rule: Fields; after: number; times: number; isKey: boolean; remark: string }[] = [];
  for (const call of failures) {
    if (!call.failed) continue;
    const { aim, after } = aimAt(call, calls.slice(0, call.position));
    const { kind, ...settings } = call.failed.fault;
    const rule = { ...aim, kind, committed: (call.writes && call.landed) || undefined, ...settings };
    const last = faults.at(-1);
    if (last && signature(last.rule) === signature(rule) && last.after + last.times === after) last.times++;
    else faults.push({ rule, after, times: 1, isKey: call === key, remark: remarkOn(call, call.failed) });
  }
  return faults.map(({ rule, after, times, isKey, remark }) => ({
    value: {
      ...rule,
      after: after || undefined,
      times: times > 1 ? times : undefined,
      optional: !isKey || undefined,
    },
    remark,
  }));
}
