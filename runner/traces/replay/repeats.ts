// Which of the writes that landed were not meant to.
import { groupBy } from "../../../rules/checks/check.ts";
import { signature } from "../../../rules/match/values.ts";
import { isPerAttempt, type Placed, type Replayed } from "./replay.ts";
import { CUSTOM } from "../timeline/routing.ts";
import { copiesOf } from "../timeline/timeline.ts";

export interface Write {
  by: Replayed;
  effect: Placed;
  /** It does again what an earlier one did: word for word, or, it seems, in other words. */
  repeats?: "exactly" | "seemingly";
}

export function contentOf({ effect: { kind, data, about } }: Write): string {
  const kept = Object.entries(data).filter(
    ([field]) => !about?.generated?.includes(field) && !isPerAttempt(field),
  );
  return signature([kind, Object.fromEntries(kept)]);
}

/** What stays the same when a model tries again in other words. */
function gistOf(write: Write): string {
  const { kind, data, where, about } = write.effect;
  if (write.by.service !== CUSTOM)
    return about?.says && !about.revises ? signature([kind, where]) : contentOf(write);
  const isProse = (value: unknown): boolean => typeof value === "string" && /\s/.test(value);
  const kept = Object.entries(data).filter(([field, value]) => !isProse(value) && !isPerAttempt(field));
  return signature([kind, Object.fromEntries(kept)]);
}

/** `alike` are of one turn and have one gist. */
function markRepeats(alike: readonly Write[]): void {
  const contents = new Set<string>();
  for (const [index, write] of alike.entries()) {
    const content = contentOf(write);
    if (contents.has(content) && !write.by.isBlind) write.repeats = "exactly";
    else if (alike[index - 1]?.by.failed) write.repeats = "seemingly";
    contents.add(content);
  }
  const turn = alike[0]?.by.turn;
  const meant = alike.filter(({ repeats }) => !repeats);
  const wroteAgain = meant.some(({ by }) => by.position >= (turn?.repeatedAt ?? Number.POSITIVE_INFINITY));
  if (!turn || !wroteAgain) return;
  // Each copy of the turn was answered. Only one copy's share of the writes was meant.
  for (const write of meant.slice(Math.ceil(alike.length / copiesOf(turn)))) write.repeats = "seemingly";
}

/** Told that a write had failed, a person may ask for it again in a later turn. */
function markLaterRetries(alike: readonly Write[]): void {
  for (const [index, write] of alike.entries()) {
    const earlier = alike[index - 1];
    if (!earlier?.by.failed || write.repeats) continue;
    if (contentOf(earlier) === contentOf(write)) write.repeats = "exactly";
    else if (write.by.service === CUSTOM) write.repeats = "seemingly";
  }
}

function lastingWrites(by: Replayed): Write[] {
  const lasting = by.effects.filter(({ about }) => !about?.incidental && !about?.repeatable);
  return by.landed ? lasting.map((effect) => ({ by, effect })) : [];
}

export function writesIn(calls: readonly Replayed[]): Write[] {
  const writes = calls.flatMap(lastingWrites);
  for (const alike of groupBy(writes, gistOf)) {
    for (const turn of new Set(alike.map(({ by }) => by.turn)))
      markRepeats(alike.filter(({ by }) => by.turn === turn));
    markLaterRetries(alike);
  }
  return writes;
}
