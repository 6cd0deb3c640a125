import { duration } from "../../match/schemas.ts";
import { callFault } from "../fault.ts";

/** The real reply, after `delayMs` and up to `jitterMs` more. The write lands before the wait. */
export const latency = callFault({
  kind: "latency",
  alwaysLands: true,
  settings: { delayMs: duration.default(1000), jitterMs: duration.default(0) },
  plan: ({ delayMs, jitterMs }, chance) => ({
    lands: "now",
    waitMs: delayMs + Math.round(chance.fraction() * jitterMs),
  }),
});
