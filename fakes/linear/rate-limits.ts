// The quotas are reported but never run down: the `rate_limit` fault decides when a caller is throttled.
import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Table } from "../../world/state/table.ts";
import type { Reply } from "../contract/http.ts";

const HOUR_MS = 3_600_000;

export const limitsSeed = z.strictObject({
  requests: z.int().min(1).optional(),
  complexity: z.int().min(1).optional(),
  queryComplexity: z.int().min(1).optional(),
});

export interface Limits {
  /** An hour's requests and complexity points. */
  requests: number;
  complexity: number;
  /** The most that one query may cost. Without it, none is refused. */
  queryComplexity?: number;
}

/** The defaults were seen on an API key in 2026. */
export function limitsOf({
  requests = 2500,
  complexity = 3_000_000,
  queryComplexity,
}: z.output<typeof limitsSeed> = {}): Limits {
  return { requests, complexity, queryComplexity };
}

/** Resets are in epoch milliseconds. */
export function rateHeaders(limits: Limits, now: number, cost: number): Record<string, string> {
  return {
    "x-ratelimit-requests-limit": String(limits.requests),
    "x-ratelimit-requests-remaining": String(limits.requests - 1),
    "x-ratelimit-requests-reset": String(now + HOUR_MS),
    "x-ratelimit-complexity-limit": String(limits.complexity),
    "x-ratelimit-complexity-remaining": String(Math.max(0, limits.complexity - cost)),
    "x-ratelimit-complexity-reset": String(now + HOUR_MS),
    "x-complexity": String(cost),
  };
}

export function throttled(reply: Reply, limits: Limits, now: number, seconds: number): Reply {
  return {
    ...reply,
    headers: { ...reply.headers, ...rateHeaders(limits, now, 0), "x-ratelimit-requests-remaining": "0" },
    deadlines: { "x-ratelimit-requests-reset": 1000 * seconds },
  };
}

export function quotasOf({ requests, complexity }: Limits, now: number): Fields[] {
  return Object.entries({ requests, complexity }).map(([type, allowed]) => ({
    type,
    allowedAmount: allowed,
    requestedAmount: 1,
    remainingAmount: allowed - 1,
    period: HOUR_MS,
    reset: now + HOUR_MS,
  }));
}

/** It has a row only when the seed sets limits. */
export const seededLimits: Table<Limits> = { name: "linear.limits", key: () => "limits" };
