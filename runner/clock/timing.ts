import { z } from "zod";
import { formatDuration } from "../../world/clock.ts";

export const timingSchema = z.object({
  /** `shared`: faultgate knew when the agents had finished, and skipped their waits. `real`: in some turn it did not. */
  clock: z.enum(["shared", "real"]),
  /** Why real time was used. */
  reason: z.string().optional(),
  skippedMs: z.number(),
});

/** How a run's time went. The result and the receipt have it. */
export type Timing = z.output<typeof timingSchema>;

export function describeTiming({ clock, reason, skippedMs }: Timing): string {
  const skipped = skippedMs > 0 ? `, ${formatDuration(skippedMs)} skipped` : "";
  return clock === "shared" ? `shared clock${skipped}` : `real time${skipped}: ${reason}`;
}
