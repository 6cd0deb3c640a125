import { deliveryFault } from "./fault.ts";

/** A forgery: signed with another key, and never retried. */
export const badSignature = deliveryFault({
  kind: "bad_signature",
  needs: "signed",
  settings: {},
  deliver: () => ({ mishap: { forged: true } }),
});
