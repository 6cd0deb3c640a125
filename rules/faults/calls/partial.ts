import { callFault, errorPlan, errorSettings } from "../fault.ts";

/** A 502 from in front of a server that did the work. */
export const partial = callFault({
  kind: "partial",
  settings: errorSettings,
  plan: (settings) => errorPlan("now", { reason: "error", status: 502 }, settings),
});
