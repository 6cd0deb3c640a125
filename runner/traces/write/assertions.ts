// Assertions to start from. A trace shows what went wrong, but not all that should have happened.
import { groupBy } from "../../../rules/checks/check.ts";
import { matches } from "../../../rules/match/match.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { whereIfAny } from "./faults.ts";
import { contentOf, type Write } from "../replay/repeats.ts";
import type { Replayed } from "../replay/replay.ts";
import type { Remarked } from "../trace.ts";

export interface Starters {
  assertions: Remarked[];
  /** The trace's other writes, which may or may not have been right. */
  suggestions: Fields[];
  /** The effect that the incident doubled. */
  doubled?: string;
}

const GUESS = "The trace does not say what was written, so this is a guess.";

function placeOf({ effect: { kind, where } }: Write): string {
  return signature([kind, where]);
}

function counting({ effect: { kind, where } }: Write, writes: readonly Write[]): Remarked {
  const alike = writes.filter(({ effect }) => effect.kind === kind && matches(effect.data, where));
  const meant = Math.max(1, alike.filter(({ repeats }) => !repeats).length);
  const isBlind = alike.some(({ by }) => by.isBlind);
  const remarks = [
    alike.length > meant && `In the trace, this happened ${alike.length} times.`,
    !isBlind &&
      alike.some(({ repeats }) => repeats === "seemingly") &&
      "A write that may differ was taken for a repeat: check the number.",
    isBlind && GUESS,
  ];
  return {
    value: { effects: kind, ...whereIfAny(where), [isBlind ? "max" : "count"]: meant },
    remark: remarks.filter(Boolean).join("\n"),
  };
}

/** Equal writes in separate turns, such as two "Done." replies, are no duplicates. */
function noDuplicates(calls: readonly Replayed[], writes: readonly Write[]): Remarked[] {
  const meant = writes.filter(({ repeats }) => !repeats);
  const recurring = groupBy(meant, contentOf).flatMap(([, second]) => second?.effect.kind ?? []);
  const isPlain = recurring.length === 0 && !calls.some(({ isQuery }) => isQuery);
  const effects = [...new Set(writes.map(({ effect }) => effect.kind))].filter(
    (kind) => !recurring.includes(kind),
  );
  if (isPlain) return [{ value: { no_duplicate_effects: true } }];
  return effects.length > 0 ? [{ value: { no_duplicate_effects: { effects } } }] : [];
}

/** A write that the fake could not play, as for lack of its arguments, can still be counted by its effects. */
function unplayed(calls: readonly Replayed[]): (Remarked & { doubled?: string })[] {
  const blind = calls.filter(
    ({ isBlind, writes, landed, effects }) => isBlind && writes && landed && effects.length === 0,
  );
  return groupBy(blind, ({ op = "" }) => op).flatMap((alike) => {
    const max = alike.filter((_call, index) => !alike[index - 1]?.failed).length;
    const effects = alike[0]?.mayCause[0];
    if (effects === undefined) return [];
    return [{ value: { effects, max }, remark: GUESS, doubled: max < alike.length ? effects : undefined }];
  });
}

export function startersFor(calls: readonly Replayed[], writes: readonly Write[]): Starters {
  const guessed = unplayed(calls);
  const troubled = new Set(
    calls.flatMap((by) => (by.failed ? by.effects.map((effect) => placeOf({ by, effect })) : [])),
  );
  const groups = groupBy(writes, placeOf).flatMap(([first, ...others]) => {
    if (!first) return [];
    const isInvolved = troubled.has(placeOf(first)) || [first, ...others].some(({ repeats }) => repeats);
    return [{ isInvolved, assertion: counting(first, writes) }];
  });
  // With nothing to single out, every write is asked for, or an agent that does nothing would pass.
  const isAll = !groups.some(({ isInvolved }) => isInvolved);
  const counts = groups.filter(({ isInvolved }) => isInvolved || isAll).map(({ assertion }) => assertion);
  return {
    assertions: [...counts, ...guessed, ...noDuplicates(calls, writes)],
    suggestions: groups
      .filter(({ isInvolved }) => !isInvolved && !isAll)
      .map(({ assertion }) => assertion.value),
    doubled:
      writes.find(({ repeats }) => repeats)?.effect.kind ?? guessed.find(({ doubled }) => doubled)?.doubled,
  };
}
