// Each call that failed in the trace becomes a fault.
import { matches } from "../../../rules/match/match.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Write } from "../replay/repeats.ts";
import type { ReplayedCall } from "../replay/replay.ts";
import type { CallFailure } from "../timeline/failure.ts";
import { CUSTOM_SERVICE } from "../timeline/routing.ts";
import { whereIfAny } from "../values.ts";
import type { Commented } from "./yaml.ts";

interface DraftFault extends Commented {
  after: number;
  times: number;
  optional: boolean;
}

/** A vendor's write is selected by its effect, so that it fails by whichever route the fixed agent takes. */
function selectorFor(call: ReplayedCall): [selector: Fields, selects: (other: ReplayedCall) => boolean] {
  const effect = call.effects.find(({ definition }) => definition?.says) ?? call.effects[0];
  if (!effect || call.lacksInput || call.service === CUSTOM_SERVICE)
    return [{ op: call.op }, ({ op }) => op === call.op];
  const { kind, where } = effect;
  return [
    { effect: kind, ...whereIfAny(where) },
    ({ effects }) => effects.some((one) => one.kind === kind && matches(one.data, where)),
  ];
}

function describeFailure({ label, writes }: ReplayedCall, failure: CallFailure): string {
  const { evidence, isUncertain, isServerError, fault } = failure;
  const lines = [`${label}: ${evidence}`];
  if (writes && isUncertain) lines.push("The agent could not know whether the write landed. Here it does.");
  else if (writes && isServerError) lines.push("Add `committed: true` if the write landed all the same.");
  if (fault.delayMs) lines.push("delayMs outlasts the agent's own timeout. Shorten both for a quicker run.");
  return lines.join("\n");
}

/**
 * Finds the failure that caused the incident. Only its fault has to fire: a fixed agent may never make the other
 * calls, and a required fault that does not fire makes a run incomplete.
 */
function findKeyFailure(failures: ReplayedCall[], writes: readonly Write[]): ReplayedCall | undefined {
  const isAvoidable = (candidate: ReplayedCall): boolean =>
    writes.some(({ call, repeats }) =>
      call === candidate
        ? repeats
        : candidate.followsRedelivery && call.turn === candidate.turn && call.position < candidate.position,
    );
  const unavoidable = failures.filter((call) => !isAvoidable(call));
  // A rejection is often of a mistake in the call, which the fix removes.
  return (
    unavoidable.find((call) => call.writes && call.landed) ??
    unavoidable.find(({ failure }) => !failure?.isRejection)
  );
}

export function draftFaults(calls: readonly ReplayedCall[], writes: readonly Write[]): Commented[] {
  const failures = calls.filter(({ failure, op }) => failure && op);
  const key = findKeyFailure(failures, writes);
  const faults: DraftFault[] = [];
  for (const call of failures) {
    if (!call.failure) continue;
    const [selector, selects] = selectorFor(call);
    const after = calls.slice(0, call.position).filter(selects).length;
    const { kind, ...settings } = call.failure.fault;
    const value = { ...selector, kind, committed: (call.writes && call.landed) || undefined, ...settings };
    const comment = describeFailure(call, call.failure);
    const last = faults.at(-1);
    if (last && signature(last.value) === signature(value) && last.after + last.times === after) last.times++;
    else faults.push({ value, comment, after, times: 1, optional: call !== key });
  }
  return faults.map(({ value, comment, after, times, optional }) => {
    const repetition = { after: after || undefined, times: times > 1 ? times : undefined };
    return { value: { ...value, ...repetition, optional: optional || undefined }, comment };
  });
}
