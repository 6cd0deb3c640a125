import { deliveryFault } from "../fault.ts";

/** The first attempt never arrives, so all that the agent gets is marked as a retry. */
export const lostDelivery = deliveryFault({
  kind: "lost_delivery",
  needs: "retried",
  neverArrives: true,
  settings: {},
  deliver: () => ({ mishap: { lost: true } }),
});
