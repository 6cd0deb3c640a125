import { z } from "zod";
import { callFault, errorPlan, errorSettings } from "../fault.ts";

/** The vendor's throttle, which is not always a 429. With `sticky`, it stays shut for `retryAfter` seconds. */
export const rateLimit = callFault({
  kind: "rate_limit",
  settings: { ...errorSettings, retryAfter: z.number().min(0).default(1), sticky: z.boolean().optional() },
  plan: ({ retryAfter, sticky, ...settings }) => ({
    // Retry-After holds whole seconds (RFC 9110 10.2.3).
    ...errorPlan("never", { reason: "rate_limit", retryAfter: Math.ceil(retryAfter) }, settings),
    shutForMs: sticky ? retryAfter * 1000 : undefined,
  }),
});
