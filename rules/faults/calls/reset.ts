import { duration } from "../../match/schemas.ts";
import { LANDED_DESPITE_ERROR } from "../causes.ts";
import { defineCallFault } from "../fault.ts";

/** The client sees ECONNRESET, which many SDKs retry without being asked. */
export const reset = defineCallFault({
  kind: "reset",
  description: "A TCP reset.",
  settings: { delayMs: duration.optional() },
  plan: ({ delayMs }) => ({ lands: "never", waitMs: delayMs, wire: "reset" }),
  explore: [{ rank: 30, isDefault: true, settings: { committed: true }, cause: LANDED_DESPITE_ERROR }],
});
