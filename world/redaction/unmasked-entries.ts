import type { Entry } from "../journal/entry.ts";
import { unmasked } from "./masking.ts";

/** A journal as checks must see it, with what the agent really sent and said. `seen` is given every mark. */
export function unmaskedEntries(entries: readonly Entry[], seen?: Set<string>): Entry[] {
  return entries.map((entry) => {
    const { calls, effects } = entry;
    const recorded = { calls, effects, ...(entry.type === "delivery" && { outcome: entry.outcome }) };
    const real = unmasked(recorded, seen);
    return real === recorded ? entry : ({ ...entry, ...real } as Entry);
  });
}
