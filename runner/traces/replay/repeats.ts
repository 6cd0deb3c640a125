// These functions find which of the writes that landed were unintended repeats.
import { groupBy } from "../../../rules/checks/check.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Effect } from "../../../world/journal/entry.ts";
import { CUSTOM_SERVICE } from "../timeline/routing.ts";
import { countDeliveries } from "../timeline/timeline.ts";
import { isPerAttempt, type ReplayedCall, type TargetedEffect } from "./replay.ts";

export interface Write {
  call: ReplayedCall;
  effect: TargetedEffect;
  /** Set if the write repeats an earlier one, either exactly or, it seems, in other words. */
  repeats?: "exactly" | "seemingly";
}

function keyWithout({ kind, data }: Effect, isIgnored: (field: string) => boolean): string {
  const kept = Object.entries(data).filter(([field]) => !isPerAttempt(field) && !isIgnored(field));
  return signature([kind, Object.fromEntries(kept)]);
}

/** Two writes with the same content key are exact copies. */
export function contentKey({ effect }: Write): string {
  return keyWithout(effect, (field) => effect.definition?.generated?.includes(field) ?? false);
}

/** The intent key stays the same when a model tries again in other words. */
function intentKey(write: Write): string {
  const { kind, data, where, definition } = write.effect;
  const isProse = (field: string): boolean => typeof data[field] === "string" && /\s/.test(data[field]);
  if (write.call.service === CUSTOM_SERVICE) return keyWithout(write.effect, isProse);
  return definition?.says && !definition.revises ? signature([kind, where]) : contentKey(write);
}

/** The `similar` writes are of one turn and have one intent key. */
function markRepeats(similar: readonly Write[]): void {
  const contents = new Set<string>();
  for (const [index, write] of similar.entries()) {
    const content = contentKey(write);
    if (contents.has(content) && !write.call.lacksInput) write.repeats = "exactly";
    else if (similar[index - 1]?.call.failure) write.repeats = "seemingly";
    contents.add(content);
  }
  const turn = similar[0]?.call.turn;
  const intended = similar.filter(({ repeats }) => !repeats);
  if (!turn || !intended.some(({ call }) => call.followsRedelivery)) return;
  // Each delivery of the turn was answered, but only one delivery's share of the writes was intended.
  for (const write of intended.slice(Math.ceil(similar.length / countDeliveries(turn))))
    write.repeats = "seemingly";
}

/** Told that a write had failed, a person may ask for it again in a later turn. */
function markLaterRetries(similar: readonly Write[]): void {
  for (const [index, write] of similar.entries()) {
    const earlier = similar[index - 1];
    if (!earlier?.call.failure || write.repeats) continue;
    if (contentKey(earlier) === contentKey(write)) write.repeats = "exactly";
    else if (write.call.service === CUSTOM_SERVICE) write.repeats = "seemingly";
  }
}

function lastingWrites(call: ReplayedCall): Write[] {
  const lasting = call.effects.filter(({ definition }) => !definition?.incidental && !definition?.repeatable);
  return call.landed ? lasting.map((effect) => ({ call, effect })) : [];
}

export function findWrites(calls: readonly ReplayedCall[]): Write[] {
  const writes = calls.flatMap(lastingWrites);
  for (const similar of groupBy(writes, intentKey)) {
    for (const turn of new Set(similar.map(({ call }) => call.turn)))
      markRepeats(similar.filter(({ call }) => call.turn === turn));
    markLaterRetries(similar);
  }
  return writes;
}
