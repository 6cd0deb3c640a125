// Sends the parcels that fall due. Every gateway has one, and a claim in the journal decides which sends what.

import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { blame } from "../../world/failure.ts";
import { type PendingDelivery, pendingDeliveries, subscribers } from "../../world/outbox.ts";
import { isUnknown, marksIn, unmasked } from "../../world/redaction/masking.ts";
import { reveal } from "../../world/redaction/vault.ts";
import { first, type Tables } from "../../world/state/table.ts";
import { StoreError } from "../../world/stores/store.ts";
import type { Transaction } from "../../world/transaction.ts";
import type { GatewayContext } from "../listener/connection.ts";
import { subscribeBySocket } from "./accept-socket.ts";
import { claim, eventsFor, record } from "./attempts.ts";
import type { Link } from "./socket.ts";
import { postTo } from "./webhook.ts";

/** A vendor does not wait for one event's answer before it sends the next. This much keeps them in order. */
const HEAD_START_MS = 50;
const RETRY_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Way {
  agent?: string;
  url?: string;
  link?: Link;
}

export class EventDispatcher {
  readonly links = new Set<Link>();
  /** The agents that are being restarted, whose events wait. */
  private readonly away = new Set<string>();
  private readonly crashes = new Map<string | undefined, number>();
  private stopper = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private isSending = false;

  constructor(private readonly site: GatewayContext) {
    setMaxListeners(0, this.stopper.signal);
    const unwatch = site.world.journal.watch(([entry]) => {
      if (entry?.type === "seed") this.startOver();
      this.review();
    });
    site.stopped.addEventListener("abort", () => {
      unwatch();
      this.halt();
    });
    this.review();
  }

  adopt(link: Link): void {
    this.links.add(link);
    this.review();
  }

  /** Holds an agent's events back while `restart` runs, and excuses those that it was in the middle of. */
  async whileAway(agent: string, restart: () => Promise<void>): Promise<void> {
    this.crashes.set(agent, (this.crashes.get(agent) ?? 0) + 1);
    this.away.add(agent);
    await restart().finally(() => this.away.delete(agent));
    this.review();
  }

  /** Sends nothing more, unless the world is reset. */
  halt(): void {
    this.stopper.abort();
    clearTimeout(this.timer);
  }

  private startOver(): void {
    this.halt();
    this.stopper = new AbortController();
    setMaxListeners(0, this.stopper.signal);
    const { world } = this.site;
    for (const { service, agent } of this.links)
      world.journal
        .transact("agent", (tx) => subscribeBySocket(tx, service, agent))
        .catch((error) => world.noteOutage(error));
  }

  private waysFor(tables: Tables, { service, event, to, overSocket }: PendingDelivery): Way[] {
    if (event.url !== undefined)
      return this.away.size > 0 || (event.secret && !reveal(event.secret)) ? [] : [{ url: event.url }];
    const ways: Way[] = overSocket
      ? [...this.links]
          .filter((link) => link.isLive && link.service === service && (to?.includes(link.agent) ?? true))
          .map((link) => ({ agent: link.agent, link }))
      : (to ?? []).map((agent) => ({
          agent,
          url: tables.get(subscribers, subscribers.key({ service, agent, group: "" }))?.url,
        }));
    // An address with a credential in it is left to a gateway that knows the credential.
    const isOpen = ({ url, link }: Way): boolean =>
      url ? !marksIn(url).some(isUnknown) : link !== undefined;
    return ways.filter((way) => isOpen(way) && !this.away.has(way.agent ?? ""));
  }

  private next(tables: Tables): PendingDelivery | undefined {
    if (tables.count(pendingDeliveries) === 0 || this.stopper.signal.aborted) return undefined;
    return first(tables.scan(pendingDeliveries, "due"), (parcel) => this.waysFor(tables, parcel).length > 0);
  }

  private review(): void {
    if (this.isSending) return;
    clearTimeout(this.timer);
    const due = this.next(this.site.world.journal.tables)?.due;
    if (due !== undefined)
      this.timer = setTimeout(
        () => void this.sendNext(),
        Math.min(Math.max(0, due - Date.now()), LONGEST_TIMER_MS),
      );
  }

  private take(tx: Transaction): { parcel: PendingDelivery; way: Way } | undefined {
    const due = this.next(tx);
    if (!due || due.due > tx.wall) return undefined;
    const ways = this.waysFor(tx, due);
    // In turn, so that a retry or a copy reaches another replica than the first did.
    const way = ways[
      ways.length > 1 ? (tx.next(`parcels for ${due.to ?? "sockets"}`) - 1) % ways.length : 0
    ] as Way;
    const parcel = claim(tx, this.site.world, due, way.agent);
    return parcel && { parcel, way };
  }

  private async sendNext(): Promise<void> {
    const { world, activity } = this.site;
    this.isSending = true;
    try {
      const taken = await activity.during(() => world.journal.transact("agent", (tx) => this.take(tx)));
      const carried =
        taken &&
        activity.during(() => this.carry(taken.parcel, taken.way).catch((error) => this.report(error)));
      await Promise.race([carried, sleep(HEAD_START_MS, undefined, { ref: false })]);
    } catch (error) {
      await this.report(error);
      await sleep(RETRY_MS);
    }
    this.isSending = false;
    this.review();
  }

  private async carry(parcel: PendingDelivery, { agent, url, link }: Way): Promise<void> {
    const { site } = this;
    const { signal: stopped } = this.stopper;
    const { event, retries, miss, mishap } = parcel;
    const crashesOf = (): number =>
      agent ? (this.crashes.get(agent) ?? 0) : [...this.crashes.values()].reduce((a, b) => a + b, 0);
    const [wall, crashesBefore] = [Date.now(), crashesOf()];
    const attempt = { retries, miss, wall, forged: mishap?.forged };
    const sending = { site, events: eventsFor(site.world, parcel), event, attempt, stopped };
    if (mishap?.drop) link?.drop(mishap.drop);
    const receipt = await (link ? link.send(sending) : postTo(unmasked(url as string), sending));
    if (stopped.aborted) return;
    const attempted = {
      parcel,
      agent,
      receipt,
      durationMs: Date.now() - wall,
      crashed: crashesOf() > crashesBefore,
    };
    await site.world.journal.transact("agent", (tx) => record(tx, site.world, attempted));
  }

  /** The parcel is still there, so an outage of the store delays it and loses nothing. */
  private async report(error: unknown): Promise<void> {
    if (error instanceof StoreError) return;
    this.halt();
    await this.site.notice("incomplete", blame(error as Error));
  }
}
