import { z } from "zod";
import { duration } from "../../match/schemas.ts";
import { callFault } from "../fault.ts";

/** The request goes through, and the event stream that answers it is split, cut, stalled or garbled. */
export const stream = callFault({
  kind: "stream",
  alwaysLands: true,
  onStreams: true,
  settings: {
    mode: z.enum(["split", "cut", "stall", "garbage"]).default("cut"),
    afterEvents: z.int().min(0).default(1),
    lineEnd: z.enum(["lf", "crlf", "cr"]).default("lf"),
    delayMs: duration.default(30_000),
    clean: z.boolean().optional(),
  },
  plan: ({ mode, afterEvents, lineEnd, delayMs, clean }) => ({
    lands: "now",
    stream: { mode, afterEvents, lineEnd, delayMs, clean },
  }),
});
