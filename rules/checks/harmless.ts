// A safe retry has an effect that leaves things as they were, and the checks do not count it as a repeat.
import type { EffectRecord } from "../../world/journal/records.ts";
import { looselyEqual } from "../match/values.ts";
import type { Evidence } from "./evidence.ts";

export function isHarmless(effect: EffectRecord, evidence: Evidence): boolean {
  const kind = evidence.kindOf(effect);
  if (kind?.repeatable || effect.upstream === "refused") return true;
  const changes = kind?.revises?.(effect.data).changes;
  return changes !== undefined && Object.values(changes).every(({ from, to }) => looselyEqual(from, to));
}

/** Drops the harmless effects, and those that repeat an earlier effect's idempotency key. */
export function netOf(effects: readonly EffectRecord[], evidence: Evidence): EffectRecord[] {
  const keys = new Set<string>();
  return effects.filter((effect) => {
    const key = evidence.kindOf(effect)?.keyOf?.(effect.data);
    if (isHarmless(effect, evidence) || (key !== undefined && keys.has(key))) return false;
    if (key !== undefined) keys.add(key);
    return true;
  });
}
