import { duration } from "../../match/schemas.ts";
import type { Cause } from "../candidate.ts";
import { defineCallFault } from "../fault.ts";

const cause: Cause = {
  mayRepeat: "turn",
  describe: ({ subject }) => `${subject} was slow`,
  remedy: () => "Acknowledge an event before you work on it.",
};

/** The write lands at once, and the real reply follows after `delayMs` and up to `jitterMs` more. */
export const latency = defineCallFault({
  kind: "latency",
  description: "Success after a wait.",
  alwaysLands: true,
  settings: { delayMs: duration.default(1000), jitterMs: duration.default(0) },
  plan: ({ delayMs, jitterMs }, chance) => ({
    lands: "now",
    waitMs: delayMs + Math.round(chance.fraction() * jitterMs),
  }),
  explore: [{ rank: 130, settings: { delayMs: 3500 }, cause }],
});
