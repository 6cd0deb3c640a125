import { callFault } from "../fault.ts";

/** What the vendor answers to a token that has been revoked. */
export const authExpired = callFault({
  kind: "auth_expired",
  settings: {},
  plan: () => ({ lands: "never", failure: { reason: "auth" } }),
});
