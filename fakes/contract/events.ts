// How a service tells an app of what happened: its events, their signatures, deadlines and retries.
import type { IncomingHttpHeaders } from "node:http";
import type { Fields } from "../../world/journal/entry.ts";
import type { DeliveryFailure, VendorEvent } from "../../world/outbox.ts";
import type { CompletedTx, Tx } from "../../world/transaction.ts";
import type { Operation } from "./operation.ts";

export interface DeliveryAttempt {
  retries: number;
  /** Why the one before it failed. */
  miss?: DeliveryFailure;
  /** The time on the world's clock. */
  wall: number;
  /** It is to be signed with the wrong key. */
  forged?: boolean;
  /** The secret that the event's own `secret` names. */
  secret?: string;
}

export interface WebhookRequest {
  method?: string;
  headers: Record<string, string>;
  body: string;
}

/** A WebSocket that an app opens in order to be sent its events. */
export interface EventSocket {
  /** The operation that gives its address. */
  readonly openedBy: string;
  isAt(path: string): boolean;
  /** Whether this address lets a client in. It may spend it. */
  admit(tx: Tx, query: URLSearchParams): boolean;
  hello(links: number): Fields;
  envelope(event: VendorEvent, attempt: DeliveryAttempt, id: string): Fields;
  acknowledgementIn(message: Fields): { id: unknown; body?: unknown };
}

export interface Events {
  /** What a transaction makes the vendor send. With no subscriber, only to webhooks that the agent registered. */
  raised(tx: CompletedTx, subscribed: boolean): VendorEvent[];
  /** A turn's `event`. */
  asWritten(tx: Tx, body: Fields): VendorEvent;
  readonly deadlineMs: number;
  webhookRequest(event: VendorEvent, attempt: DeliveryAttempt): WebhookRequest;
  /** By default, any 2xx is an acknowledgement. */
  acknowledges?(status: number): boolean;
  /** The vendor's wait before it tries again, or nothing if it gives up. */
  retryAfterMs(
    event: VendorEvent,
    retries: number,
    miss: DeliveryFailure,
    headers?: IncomingHttpHeaders,
  ): number | undefined;
  /** The write that an acknowledgement's body amounts to, if any. */
  writeIn?(event: VendorEvent, body: unknown): { operation: Operation; input: Fields } | undefined;
  readonly socket?: EventSocket;
}

/** The key that a delivery is signed with. */
export function signingKey(secret: string, { forged }: DeliveryAttempt): string {
  return forged ? `not ${secret}` : secret;
}
