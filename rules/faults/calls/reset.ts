import { duration } from "../../match/schemas.ts";
import { callFault } from "../fault.ts";

/** A TCP reset: the client sees ECONNRESET, which many SDKs retry without being asked. */
export const reset = callFault({
  kind: "reset",
  settings: { delayMs: duration.optional() },
  plan: ({ delayMs }) => ({ lands: "never", waitMs: delayMs, wire: "reset" }),
});
