// Effects that leave things as they were, which is what a safe retry looks like.
import type { EffectRecord } from "../../world/journal/records.ts";
import { looselyEqual } from "../match/values.ts";
import type { Evidence } from "./evidence.ts";

export function isHarmless(effect: EffectRecord, evidence: Evidence): boolean {
  const kind = evidence.kindOf(effect);
  if (kind?.repeatable || effect.upstream === "refused") return true;
  const changes = kind?.revises?.(effect.data).changes;
  return changes !== undefined && Object.values(changes).every(({ from, to }) => looselyEqual(from, to));
}

/** Less the harmless ones, and less those that repeat an earlier one's idempotency key. */
export function netOf(effects: readonly EffectRecord[], evidence: Evidence): EffectRecord[] {
  const keys = new Set<string>();
  return effects.filter((effect) => {
    const key = evidence.kindOf(effect)?.keyOf?.(effect.data);
    if (isHarmless(effect, evidence) || (key !== undefined && keys.has(key))) return false;
    if (key !== undefined) keys.add(key);
    return true;
  });
}
