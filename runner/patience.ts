// How long a service must be quiet before its turn counts as over. A model on loopback, or a timer, cannot be
// seen from the gateway, so the wait follows what the agent has done so far.
import type { Entry } from "../world/entry.ts";
import { SERVICE_QUIET_MS } from "./agents/driver.ts";

const THINKING_MS = 10_000;

/** `entries` are those since the turn began. */
export function quietFor(entries: readonly Entry[]): number {
  const deliveries = entries.flatMap((entry) => (entry.type === "delivery" ? [entry.outcome] : []));
  const wasTold =
    deliveries.length > 0
      ? deliveries.some(({ sent, error }) => sent?.acknowledged ?? error === undefined)
      : entries.some((entry) => entry.type === "turn" && entry.prompt);
  const hasActed = entries.some(({ by, effects }) => by === "agent" && effects);
  if (wasTold && !hasActed) return THINKING_MS;
  // One that has paused to think may do so again.
  const pauses = entries.map((entry, index) =>
    entry.type === "request" ? entry.wall - (entries[index - 1] ?? entry).wall : 0,
  );
  return Math.min(THINKING_MS, SERVICE_QUIET_MS + pauses.reduce((a, b) => Math.max(a, b), 0));
}
