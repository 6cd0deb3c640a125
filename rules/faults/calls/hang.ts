import { duration } from "../../match/schemas.ts";
import { callFault } from "../fault.ts";

/** Silence until the client gives up. One that has no timeout is reset in the end, so the run goes on. */
export const hang = callFault({
  kind: "hang",
  settings: { delayMs: duration.default(30_000) },
  plan: ({ delayMs }) => ({ lands: "never", waitMs: delayMs, wire: "reset" }),
});
