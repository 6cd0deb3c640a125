// The quotas are reported but never run down: the `rate_limit` fault decides when a caller is throttled.
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Table } from "../../../world/state/table.ts";
import type { Reply } from "../../contract/http.ts";

const HOUR_MS = 3_600_000;

export const limitsSeed = z.strictObject({
  requests: z.int().min(1).optional(),
  complexity: z.int().min(1).optional(),
  queryComplexity: z.int().min(1).optional(),
});

export interface RateLimits {
  /** The number of requests that are allowed in an hour. */
  requests: number;
  /** The number of complexity points that are allowed in an hour. */
  complexity: number;
  /** The highest cost of one query. Without this limit, no query is refused for its cost. */
  queryComplexity?: number;
}

/** The defaults were seen on an API key in 2026. */
export function resolveLimits(seeded: z.output<typeof limitsSeed> = {}): RateLimits {
  const { requests = 2500, complexity = 3_000_000, queryComplexity } = seeded;
  return { requests, complexity, queryComplexity };
}

/** Builds the quota headers of a reply. Linear gives reset times in epoch milliseconds. */
export function rateHeaders(limits: RateLimits, now: number, cost: number): Record<string, string> {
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

export function withThrottleHeaders(reply: Reply, limits: RateLimits, now: number, seconds: number): Reply {
  return {
    ...reply,
    headers: { ...reply.headers, ...rateHeaders(limits, now, 0), "x-ratelimit-requests-remaining": "0" },
    deadlines: { "x-ratelimit-requests-reset": 1000 * seconds },
  };
}

export function listQuotas({ requests, complexity }: RateLimits, now: number): Fields[] {
  return Object.entries({ requests, complexity }).map(([type, allowed]) => ({
    type,
    allowedAmount: allowed,
    requestedAmount: 1,
    remainingAmount: allowed - 1,
    period: HOUR_MS,
    reset: now + HOUR_MS,
  }));
}

/** This table has a row only when the seed sets limits. */
export const seededLimits: Table<RateLimits> = { name: "linear.limits", key: () => "limits" };
