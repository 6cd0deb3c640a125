import { z } from "zod";
import { deliveryFault } from "../fault.ts";

/** A turn reaches the agent more than once under one delivery id, as a retried webhook does. */
export const duplicateDelivery = deliveryFault({
  kind: "duplicate_delivery",
  settings: { copies: z.int().min(2).max(100).default(2), concurrent: z.boolean().default(false) },
  deliver: ({ copies, concurrent }) => ({ copies, concurrent }),
});
