import { z } from "zod";
import type { Cause, PointFacts } from "../candidate.ts";
import { defineDeliveryFault } from "../fault.ts";

const appliesTo = ({ isRetried }: PointFacts): boolean => isRetried === true;

function arrived(how: string): Cause {
  return {
    name: `arrived ${how}`,
    describe: ({ subject }) => `${subject} arrived ${how}`,
    remedy: ({ vendorAdvice }) => vendorAdvice.redelivery,
  };
}

/** The copies share one delivery id, as the attempts of a retried webhook do. */
export const duplicateDelivery = defineDeliveryFault({
  kind: "duplicate_delivery",
  description: "The turn arrives more than once.",
  settings: { copies: z.int().min(2).max(100).default(2), concurrent: z.boolean().default(false) },
  deliver: ({ copies, concurrent }) => ({ copies, concurrent }),
  explore: [
    { rank: 20, isDefault: true, appliesTo, cause: arrived("twice") },
    {
      rank: 80,
      settings: { concurrent: true },
      label: "at once",
      appliesTo,
      cause: arrived("twice at once"),
    },
  ],
});
