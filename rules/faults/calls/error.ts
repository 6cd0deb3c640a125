import { z } from "zod";
import { CALL_FAILED } from "../causes.ts";
import { defineCallFault, errorSettings, planError } from "../fault.ts";

/** With `html`, the body is a load balancer's page, which breaks a client that parses JSON blindly. */
export const error = defineCallFault({
  kind: "error",
  description: "An error status in the vendor's shape.",
  settings: {
    ...errorSettings,
    code: z.string().optional(),
    retryAfter: z.number().min(0).optional(),
    html: z.boolean().optional(),
  },
  plan: ({ code, retryAfter, html, ...settings }) => ({
    ...planError("never", { reason: "error", status: 500, code, retryAfter }, settings),
    html,
  }),
  explore: [
    {
      rank: 40,
      isDefault: true,
      settings: { status: 503 },
      appliesTo: ({ type }) => type !== "delivery",
      cause: CALL_FAILED,
    },
  ],
});
