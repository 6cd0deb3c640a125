import { setTimeout as sleep } from "node:timers/promises";
import type { DeliveryAttempt } from "../../fakes/contract/events.ts";
import { blame } from "../../world/failure.ts";
import { type PendingDelivery, pendingDeliveries, subscribers } from "../../world/outbox.ts";
import { first, type Tables } from "../../world/state/table.ts";
import { StoreError } from "../../world/stores/store.ts";
import type { Transaction } from "../../world/transaction.ts";
import { loadUndici } from "../egress/http-client.ts";
import type { Session } from "../session/session.ts";
import type { AgentSocket } from "./agent-socket.ts";
import { claimDelivery, eventsFor, recordAttempt } from "./attempts.ts";
import { EventSockets } from "./event-sockets.ts";
import type { WebhookSender } from "./webhook.ts";

/** A vendor does not wait for one event's answer before it sends the next. This wait only keeps them in order. */
const HEAD_START_MS = 50;
const STORE_RETRY_MS = 200;

/** An agent's socket, or else a URL. A webhook that the agent registered has no known agent. */
interface Recipient {
  agent?: string;
  url?: string;
  socket?: AgentSocket;
}

interface Claim {
  delivery: PendingDelivery;
  recipient: Recipient;
  /** A crash can come between the claim and the attempt, and must excuse it too. */
  crashesBefore: number;
}

/** Sends the events that fall due. Every gateway has a dispatcher, and a claim in the journal says which sends what. */
export class EventDispatcher {
  readonly sockets: EventSockets;
  /** The agents that are being restarted, whose events wait. */
  private readonly restarting = new Set<string>();
  private readonly crashes = new Map<string, number>();
  /** The attempts that are under way, by lease. A lease that is held here never runs out, whatever the clock does. */
  private readonly attempts = new Map<number | undefined, AbortController>();
  private cancelTimer = (): void => {};
  private isClaiming = false;
  private isHalted = false;

  constructor(
    private readonly session: Session,
    private readonly webhooks: WebhookSender,
  ) {
    this.sockets = new EventSockets(session, () => this.scheduleNext());
    const unwatch = session.world.journal.watch(([entry]) => {
      if (entry?.type === "seed") this.startOver();
      this.scheduleNext();
    });
    session.onStop(unwatch);
    session.onStop(() => this.halt());
    this.scheduleNext();
  }

  /** Holds an agent's events back while `restart` runs, and excuses those that it was in the middle of. */
  async whileRestarting(agent: string, restart: () => Promise<void>): Promise<void> {
    this.crashes.set(agent, (this.crashes.get(agent) ?? 0) + 1);
    this.restarting.add(agent);
    await restart().finally(() => this.restarting.delete(agent));
    this.scheduleNext();
  }

  /** Sends nothing more, unless the world is reset. */
  halt(): void {
    this.isHalted = true;
    this.cancelTimer();
    for (const attempt of this.attempts.values()) attempt.abort();
    this.attempts.clear();
  }

  private startOver(): void {
    this.halt();
    this.isHalted = false;
    this.sockets.subscribeAgain();
  }

  /** An address or a secret that was masked is left to the gateway that knows it. */
  private recipientsOf(tables: Tables, { service, event, to, overSocket }: PendingDelivery): Recipient[] {
    const { redactor } = this.session.world;
    if (event.url !== undefined)
      return this.restarting.size > 0 || (event.secret && !redactor.reveal(event.secret))
        ? []
        : [{ url: event.url }];
    const recipients: Recipient[] = overSocket
      ? this.sockets.live
          .filter((socket) => socket.service === service && (to?.includes(socket.agent) ?? true))
          .map((socket) => ({ agent: socket.agent, socket }))
      : (to ?? [])
          .map((agent) => ({
            agent,
            url: tables.get(subscribers, subscribers.key({ service, agent, group: "" }))?.url,
          }))
          .filter(({ url }) => url && redactor.canUnmask(url));
    return recipients.filter(({ agent = "" }) => !this.restarting.has(agent));
  }

  private next(tables: Tables): PendingDelivery | undefined {
    if (tables.count(pendingDeliveries) === 0 || this.isHalted) return undefined;
    return first(
      tables.scan(pendingDeliveries, "due"),
      (delivery) => !this.attempts.has(delivery.lease) && this.recipientsOf(tables, delivery).length > 0,
    );
  }

  private scheduleNext(): void {
    if (this.isClaiming) return;
    const { journal, clock } = this.session.world;
    const due = this.next(journal.tables)?.due;
    this.cancelTimer();
    if (due !== undefined) this.cancelTimer = clock.schedule(due, () => void this.sendNext());
  }

  private claim(tx: Transaction): Claim | undefined {
    const due = this.next(tx);
    if (!due || due.due > tx.wall) return undefined;
    const recipients = this.recipientsOf(tx, due);
    // Replicas take events in turn, so that a retry or a copy reaches another one than the first did.
    const index =
      recipients.length > 1 ? (tx.next(`parcels for ${due.to ?? "sockets"}`) - 1) % recipients.length : 0;
    const recipient = recipients[index] as Recipient;
    const delivery = claimDelivery(tx, this.session.world, due, recipient.agent);
    return delivery && { delivery, recipient, crashesBefore: this.crashesOf(recipient.agent) };
  }

  private async sendNext(): Promise<void> {
    const { world, activity } = this.session;
    this.isClaiming = true;
    try {
      const claim = await activity.during(async () => {
        // The time that undici takes to load must not count against the agent's deadline.
        if (!this.next(world.journal.tables)?.overSocket) await loadUndici();
        return world.journal.transact("agent", (tx) => this.claim(tx));
      });
      const sent = claim && activity.during(() => this.attempt(claim).catch((error) => this.report(error)));
      await activity.during(() => Promise.race([sent, sleep(HEAD_START_MS, undefined, { ref: false })]));
    } catch (error) {
      await this.report(error);
      await sleep(STORE_RETRY_MS);
    }
    this.isClaiming = false;
    this.scheduleNext();
  }

  private crashesOf(agent: string | undefined): number {
    return agent ? (this.crashes.get(agent) ?? 0) : [...this.crashes.values()].reduce((a, b) => a + b, 0);
  }

  private async attempt({
    delivery,
    recipient: { agent, url, socket },
    crashesBefore,
  }: Claim): Promise<void> {
    if (this.isHalted) return;
    const { world, activity } = this.session;
    const { clock, redactor, journal } = world;
    const { event, retries, miss, mishap, lease } = delivery;
    const events = eventsFor(world, delivery);
    const started = clock.now();
    const expiry = new AbortController();
    const cancelDeadline = clock.schedule(started + events.deadlineMs, () => expiry.abort());
    const isCurrent = (): boolean => this.attempts.get(lease) === expiry;
    this.attempts.set(lease, expiry);
    try {
      const attempt: DeliveryAttempt = {
        retries,
        lastFailure: miss,
        wall: started,
        forged: mishap?.forged,
        secret: redactor.reveal(event.secret),
      };
      let endWaiting = (): void => {};
      // An address that the agent registered may be a process that no clock is shared with.
      const onSent = (): void => {
        if (agent !== undefined) endWaiting = activity.beginWaiting();
      };
      const outgoing = { events, event, attempt, expired: expiry.signal, onSent };
      if (mishap?.drop) socket?.drop(mishap.drop);
      const sending =
        socket?.send(outgoing) ?? this.webhooks.send(new URL(redactor.unmask(url as string)), outgoing);
      const result = await sending.finally(() => endWaiting());
      if (!isCurrent()) return;
      const crashed = this.crashesOf(agent) > crashesBefore;
      const finished = { delivery, agent, result, durationMs: clock.now() - started, crashed };
      await journal.transact("agent", (tx) => recordAttempt(tx, world, finished));
    } finally {
      cancelDeadline();
      if (isCurrent()) this.attempts.delete(lease);
      this.scheduleNext();
    }
  }

  /** The delivery's row is still there, so an outage of the store delays it and loses nothing. */
  private async report(error: unknown): Promise<void> {
    if (error instanceof StoreError) return;
    this.halt();
    await this.session.notice("incomplete", blame(error as Error));
  }
}
