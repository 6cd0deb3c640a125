import type { IncomingHttpHeaders } from "node:http";
import type { Miss } from "../../world/outbox.ts";

/** How one attempt went. */
export interface Receipt {
  /** Missing if it was acknowledged. */
  miss?: Miss;
  status?: number;
  headers?: IncomingHttpHeaders;
  body?: unknown;
  /** Finishes the sentence "the agent…", for a miss that is its doing. */
  error?: string;
  /** It may not be sent there, now or later. */
  barred?: boolean;
}

export function missedDeadline(event: string, deadlineMs: number): Receipt {
  return { miss: { why: "timeout" }, error: `did not acknowledge ${event} within ${deadlineMs / 1000} s` };
}
