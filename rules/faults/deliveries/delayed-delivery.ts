import { duration } from "../../match/schemas.ts";
import { deliveryFault } from "../fault.ts";

/** A turn arrives late, and the next one does not wait for it. */
export const delayedDelivery = deliveryFault({
  kind: "delayed_delivery",
  settings: { delayMs: duration.default(2000) },
  deliver: ({ delayMs }) => ({ delayMs }),
});
