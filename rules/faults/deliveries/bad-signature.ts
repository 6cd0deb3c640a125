import { deliveryFault } from "../fault.ts";

/** A forgery: signed with another key, and never retried. */
export const badSignature = deliveryFault({
  kind: "bad_signature",
  needs: "signed",
  expectsNoCalls: true,
  settings: {},
  deliver: () => ({ mishap: { forged: true } }),
});
