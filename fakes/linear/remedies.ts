import { type Guard, READ_BACK, type Remedies } from "../contract/remedies.ts";

const CLIENT_ID: Guard = {
  advice: "Choose the id yourself, send the same one each time, and take Linear's conflict for success.",
  isEnforced: true,
};

export const remedies: Remedies = {
  guard: ({ id }) => (id.endsWith("create") && !id.includes("agent_session") ? CLIENT_ID : READ_BACK),
  throttle:
    "Linear throttles with a 400 whose code is RATELIMITED: wait until X-RateLimit-Requests-Reset, then try again.",
  redelivery: "Remember each Linear-Delivery id, or derive the ids of what you create from it.",
};
