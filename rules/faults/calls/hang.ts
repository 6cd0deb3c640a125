import { duration } from "../../match/schemas.ts";
import { LANDED_DESPITE_ERROR } from "../causes.ts";
import { defineCallFault } from "../fault.ts";

/** A client that has no timeout is reset after `delayMs`, so that the run goes on. */
export const hang = defineCallFault({
  kind: "hang",
  description: "No answer until the client gives up.",
  settings: { delayMs: duration.default(30_000) },
  plan: ({ delayMs }) => ({ lands: "never", waitMs: delayMs, wire: "reset" }),
  explore: [{ rank: 220, settings: { committed: true }, cause: LANDED_DESPITE_ERROR }],
});
