import type { IncomingHttpHeaders } from "node:http";
import { type LimitError, pastLimit } from "../../world/failure.ts";
import type { DeliveryFailure } from "../../world/outbox.ts";

/** How one attempt went. */
export interface DeliveryResult {
  /** Missing if it was acknowledged. */
  miss?: DeliveryFailure;
  status?: number;
  headers?: IncomingHttpHeaders;
  body?: unknown;
  /** Finishes the sentence "the agent…", for a miss that is its doing. */
  error?: string;
  /** It may not be sent there, now or later. */
  barred?: boolean;
}

export function missedDeadline(event: string, deadlineMs: number): DeliveryResult {
  return { miss: { why: "timeout" }, error: `did not acknowledge ${event} within ${deadlineMs / 1000} s` };
}

export const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

export function tooLongAnAnswer(): LimitError {
  return pastLimit("the agent's answer to an event is larger", `${MAX_ANSWER_BYTES / 2 ** 20} MB`);
}
