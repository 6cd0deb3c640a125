import { callFault } from "../fault.ts";

/** The real status and headers, half the body, and then the connection closes. */
export const truncate = callFault({
  kind: "truncate",
  settings: {},
  plan: () => ({ lands: "now", wire: "truncate" }),
});
