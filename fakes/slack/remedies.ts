import { DEFAULT_REMEDIES, type Remedies } from "../contract/remedies.ts";

export const remedies: Remedies = {
  ...DEFAULT_REMEDIES,
  guard: () => ({
    advice:
      "Slack has no idempotency key: turn off the SDK's own retries, and read the thread or channel before you send again.",
    isEnforced: false,
  }),
  redelivery: "Acknowledge first, and remember each message by its channel and ts.",
};
