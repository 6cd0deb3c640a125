// These assertions are only a starting point, because a trace shows what went wrong but not all that should have happened.
import { groupBy } from "../../../rules/checks/check.ts";
import { matches } from "../../../rules/match/match.ts";
import { signature } from "../../../rules/match/values.ts";
import { contentKey, type Write } from "../replay/repeats.ts";
import type { ReplayedCall } from "../replay/replay.ts";
import { whereIfAny } from "../values.ts";
import type { Commented, Draft } from "./yaml.ts";

type DraftAssertions = Pick<Draft, "assertions" | "suggestions" | "doubled">;

const GUESS = "The trace does not say what was written, so this is a guess.";

function targetKey({ effect: { kind, where } }: Write): string {
  return signature([kind, where]);
}

function countAssertion({ effect: { kind, where } }: Write, writes: readonly Write[]): Commented {
  const similar = writes.filter(({ effect }) => effect.kind === kind && matches(effect.data, where));
  const intended = Math.max(1, similar.filter(({ repeats }) => !repeats).length);
  const lacksInput = similar.some(({ call }) => call.lacksInput);
  const comments = [
    similar.length > intended && `In the trace, this happened ${similar.length} times.`,
    !lacksInput &&
      similar.some(({ repeats }) => repeats === "seemingly") &&
      "A write that may differ was taken for a repeat: check the number.",
    lacksInput && GUESS,
  ];
  return {
    value: { effects: kind, ...whereIfAny(where), [lacksInput ? "max" : "count"]: intended },
    comment: comments.filter(Boolean).join("\n"),
  };
}

/** Equal writes in separate turns, such as two "Done." replies, are no duplicates. */
function duplicateAssertions(calls: readonly ReplayedCall[], writes: readonly Write[]): Commented[] {
  const intended = writes.filter(({ repeats }) => !repeats);
  const recurring = groupBy(intended, contentKey).flatMap(([, second]) => second?.effect.kind ?? []);
  if (recurring.length === 0 && !calls.some(({ isQuery }) => isQuery))
    return [{ value: { no_duplicate_effects: true } }];
  const kinds = new Set(writes.map(({ effect }) => effect.kind));
  const effects = [...kinds].filter((kind) => !recurring.includes(kind));
  return effects.length > 0 ? [{ value: { no_duplicate_effects: { effects } } }] : [];
}

/** A write that the fake could not replay, as for lack of its arguments, can still be counted by its effect. */
function guessAssertions(calls: readonly ReplayedCall[]): (Commented & { doubled?: string })[] {
  const unreplayed = calls.filter(
    ({ lacksInput, writes, landed, effects }) => lacksInput && writes && landed && effects.length === 0,
  );
  return groupBy(unreplayed, ({ op = "" }) => op).flatMap((similar) => {
    const max = similar.filter((_call, index) => !similar[index - 1]?.failure).length;
    const effects = similar[0].mainEffect;
    if (effects === undefined) return [];
    return [{ value: { effects, max }, comment: GUESS, doubled: max < similar.length ? effects : undefined }];
  });
}

export function draftAssertions(calls: readonly ReplayedCall[], writes: readonly Write[]): DraftAssertions {
  const guessed = guessAssertions(calls);
  const failedTargets = new Set(
    calls.flatMap((call) => (call.failure ? call.effects.map((effect) => targetKey({ call, effect })) : [])),
  );
  const involved: Commented[] = [];
  const uninvolved: Commented[] = [];
  for (const group of groupBy(writes, targetKey)) {
    const isInvolved = group.some((write) => write.repeats || failedTargets.has(targetKey(write)));
    (isInvolved ? involved : uninvolved).push(countAssertion(group[0], writes));
  }
  // If no write was involved in the incident, all are asserted, or an agent that does nothing would pass.
  const [counts, others] = involved.length > 0 ? [involved, uninvolved] : [uninvolved, []];
  return {
    assertions: [...counts, ...guessed, ...duplicateAssertions(calls, writes)],
    suggestions: others.map(({ value }) => value),
    doubled:
      writes.find(({ repeats }) => repeats)?.effect.kind ?? guessed.find(({ doubled }) => doubled)?.doubled,
  };
}
