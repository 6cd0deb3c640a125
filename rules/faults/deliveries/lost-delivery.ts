import type { Cause } from "../candidate.ts";
import { defineDeliveryFault } from "../fault.ts";

const cause: Cause = {
  describe: ({ subject }) => `${subject} arrived only as a retry`,
  remedy: () => "Drop only the events that you have seen, and not every retry.",
};

export const lostDelivery = defineDeliveryFault({
  kind: "lost_delivery",
  description: "Only the retry arrives.",
  needs: "retried",
  neverArrives: true,
  settings: {},
  deliver: () => ({ mishap: { lost: true } }),
  explore: [
    {
      rank: 50,
      isDefault: true,
      appliesTo: ({ isRetried, transport }) => Boolean(isRetried && transport),
      cause,
    },
  ],
});
