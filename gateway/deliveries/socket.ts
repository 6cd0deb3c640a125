// A WebSocket that an agent has opened in order to be sent a service's events.

import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import type { EventSocket } from "../../fakes/contract/events.ts";
import { jsonWithinLimits } from "../../fakes/shared/json-limits.ts";
import { isRecord } from "../../rules/match/values.ts";
import { type DeliveryResult, missedDeadline, tooLongAnAnswer } from "./result.ts";
import type { Sending } from "./webhook.ts";

/** A closed link is no one's mistake: clients close theirs in order to open another. */
const CLOSED: DeliveryResult = { miss: { why: "connection" } };

export class Link {
  private isDead = false;
  private readonly awaited = new Map<unknown, (receipt: DeliveryResult) => void>();

  constructor(
    readonly service: string,
    readonly agent: string,
    private readonly socket: WebSocket,
    private readonly protocol: EventSocket,
    onLimit: (error: unknown) => void,
  ) {
    socket.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") onLimit(tooLongAnAnswer());
    });
    socket.on("ping", (data) => this.isDead || socket.pong(data));
    socket.on("message", (data) => {
      try {
        this.hear(String(data));
      } catch (error) {
        onLimit(error);
      }
    });
    socket.on("close", () => {
      for (const settle of this.awaited.values()) settle(CLOSED);
    });
  }

  get isLive(): boolean {
    return !this.isDead && this.socket.readyState === this.socket.OPEN;
  }

  /** A silent link is still open, but nothing on it is read or answered. */
  drop(how: "close" | "silent"): void {
    this.isDead = true;
    if (how === "close") this.socket.terminate();
    else this.socket.pause();
  }

  send({ events, event, attempt, stopped }: Sending): Promise<DeliveryResult> {
    if (!this.isLive) return Promise.resolve(CLOSED);
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (receipt: DeliveryResult): void => {
        clearTimeout(timer);
        stopped.removeEventListener("abort", stop);
        this.awaited.delete(id);
        resolve(receipt);
      };
      const stop = (): void => settle(CLOSED);
      const timer = setTimeout(
        () => settle(this.isDead ? CLOSED : missedDeadline(event.name, events.deadlineMs)),
        events.deadlineMs,
      );
      stopped.addEventListener("abort", stop);
      this.awaited.set(id, settle);
      this.socket.send(JSON.stringify(this.protocol.envelope(event, attempt, id)));
    });
  }

  private hear(text: string): void {
    const message = jsonWithinLimits(text);
    if (!isRecord(message) || this.isDead) return;
    const { id, body } = this.protocol.acknowledgementIn(message);
    this.awaited.get(id)?.({ body });
  }
}
