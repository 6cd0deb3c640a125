import { z } from "zod";
import { callFault } from "../fault.ts";

/** The agent dies in the middle of this call. With `committed`, the write landed and the agent never learned of it. */
export const crash = callFault({
  kind: "crash",
  settings: { signal: z.enum(["SIGKILL", "SIGTERM", "SIGINT"]).default("SIGKILL") },
  plan: ({ signal }) => ({ lands: "never", wire: "reset", crash: signal }),
});
