import { callFault, errorPlan, errorSettings } from "../fault.ts";

/** A 504. With `committed`, the write lands before the wait, so a read-back finds it. */
export const timeout = callFault({
  kind: "timeout",
  settings: errorSettings,
  plan: (settings) => errorPlan("never", { reason: "error", status: 504 }, settings),
});
