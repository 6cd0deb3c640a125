import { defineDeliveryFault } from "../fault.ts";

/** The delivery is a forgery, so it is signed with another key and never retried. */
export const badSignature = defineDeliveryFault({
  kind: "bad_signature",
  description: "The webhook is wrongly signed.",
  needs: "signed",
  expectsNoCalls: true,
  settings: {},
  deliver: () => ({ mishap: { forged: true } }),
});
