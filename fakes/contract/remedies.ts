// Remedies are what a vendor offers an agent against each kind of failure, as advice for the agent's developer.
import type { Operation } from "./operation.ts";

export interface Guard {
  advice: string;
  /** The vendor itself refuses or absorbs a second write, so no read has to come at the right time. */
  isEnforced: boolean;
}

export interface Remedies {
  /** Gives the guard against making this write twice. */
  guard(operation: Operation): Guard;
  /** The advice for a rate limit. */
  throttle: string;
  /** The advice for an event that arrives twice. */
  redelivery: string;
}

export const READ_BACK: Guard = {
  advice: "There is no idempotency key here, so read back whether the write landed before you send it again.",
  isEnforced: false,
};

const IDEMPOTENCY_KEY: Guard = {
  advice: "Send an Idempotency-Key that names the action, such as the order's id, and not the attempt.",
  isEnforced: true,
};

export const DEFAULT_REMEDIES: Remedies = {
  guard: ({ idempotency }) => (idempotency ? IDEMPOTENCY_KEY : READ_BACK),
  throttle: "Wait for as long as Retry-After says, then try again.",
  redelivery: "Remember each delivery's id where every worker can see it, or make each write safe to repeat.",
};
