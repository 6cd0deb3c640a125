import { callFault } from "../fault.ts";

/** Success, but something on the way sent the request twice. Only the vendor's own safety net helps. */
export const duplicateWrite = callFault({
  kind: "duplicate_write",
  alwaysLands: true,
  writesOnly: true,
  settings: {},
  plan: () => ({ lands: "twice" }),
});
