import type { IncomingHttpHeaders } from "node:http";
import type { DeliveryAttempt, Events } from "../../fakes/contract/events.ts";
import { type LimitError, pastLimit } from "../../world/failure.ts";
import type { DeliveryFailure, VendorEvent } from "../../world/outbox.ts";

/** One attempt to send an event, by webhook or by socket. */
export interface OutgoingEvent {
  events: Events;
  event: VendorEvent;
  attempt: DeliveryAttempt;
  /** Aborted when the vendor's deadline has passed, or the gateway has stopped sending. */
  expired: AbortSignal;
  /** Says that the event is on its way, and that the rest is up to its recipient. */
  onSent(): void;
}

/** How one attempt went. */
export interface DeliveryResult {
  /** Why the event does not count as delivered. It is missing if the agent acknowledged it. */
  miss?: DeliveryFailure;
  status?: number;
  headers?: IncomingHttpHeaders;
  body?: unknown;
  /** Finishes the sentence "the agent…", for a miss that is the agent's doing. */
  error?: string;
  /** The event may not be sent to this address, now or later. */
  barred?: boolean;
}

export function missedDeadline({ event, events }: OutgoingEvent): DeliveryResult {
  return {
    miss: { why: "timeout" },
    error: `did not acknowledge ${event.name} within ${events.deadlineMs / 1000} s`,
  };
}

export const MAX_ACKNOWLEDGEMENT_BYTES = 16 * 1024 * 1024;

export function acknowledgementTooLarge(): LimitError {
  return pastLimit("the agent's answer to an event is larger", `${MAX_ACKNOWLEDGEMENT_BYTES / 2 ** 20} MB`);
}
