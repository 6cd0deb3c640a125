import { z } from "zod";
import { callFault, errorSettings } from "../fault.ts";

/** The vendor's in-band "no", such as a 200 whose body says `ok: false`. */
export const reject = callFault({
  kind: "reject",
  settings: { code: z.string().optional(), message: errorSettings.message, status: errorSettings.status },
  plan: ({ code, message, status }) => ({
    lands: "never",
    failure: { reason: "reject", code, message, status },
  }),
});
