import { duration } from "../../match/schemas.ts";
import { standingFault } from "../fault.ts";

/** A search sees the world as it was `delayMs` ago. Gets and lists see the present. */
export const staleRead = standingFault({
  kind: "stale_read",
  settings: { delayMs: duration.default(60_000) },
  imposes: "searchLagMs",
  touches: "searches",
  value: ({ delayMs }) => delayMs,
});
