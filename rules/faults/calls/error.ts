import { z } from "zod";
import { callFault, errorPlan, errorSettings } from "../fault.ts";

/** An error status. With `html`, the body is a load balancer's page, which breaks a blind JSON parse. */
export const error = callFault({
  kind: "error",
  settings: {
    ...errorSettings,
    code: z.string().optional(),
    retryAfter: z.number().min(0).optional(),
    html: z.boolean().optional(),
  },
  plan: ({ code, retryAfter, html, ...settings }) => ({
    ...errorPlan("never", { reason: "error", status: 500, code, retryAfter }, settings),
    html,
  }),
});
