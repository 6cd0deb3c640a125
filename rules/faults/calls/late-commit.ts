import { duration } from "../../match/schemas.ts";
import { callFault } from "../fault.ts";

/** A 504 now and the write later, so a prompt read-back finds nothing. */
export const lateCommit = callFault({
  kind: "late_commit",
  alwaysLands: true,
  writesOnly: true,
  settings: { delayMs: duration.optional() },
  plan: ({ delayMs }) => ({
    lands: "late",
    landsAfterMs: delayMs,
    failure: { reason: "error", status: 504 },
  }),
});
