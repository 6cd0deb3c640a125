import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Authority } from "../certs/authority.ts";
import type { Caller, Notice } from "../world/journal/entry.ts";
import { Activity } from "./activity.ts";
import { scheduleLateWrites } from "./calls/late-writes.ts";
import { EventDispatcher } from "./deliveries/dispatcher.ts";
import type { Egress } from "./egress/policy.ts";
import { isLoopback } from "./listener/access.ts";
import type { GatewayContext, PortOptions } from "./listener/connection.ts";
import { accept } from "./listener/listener.ts";
import { ListenError, Ports } from "./listener/ports.ts";
import type { World } from "./session/world.ts";

/** One world's gateway: its ports, and the sockets and timers behind them. */
export class GatewayServer implements GatewayContext {
  readonly activity = new Activity();
  readonly ports = new Ports();
  private readonly stopper = new AbortController();
  readonly stopped: AbortSignal = this.stopper.signal;
  readonly courier: EventDispatcher;
  isGuarded = false;
  crash: GatewayContext["crash"];

  constructor(
    readonly world: World,
    readonly authority: Authority,
    readonly egress: Egress,
  ) {
    setMaxListeners(0, this.stopped);
    this.courier = new EventDispatcher(this);
    this.stopped.addEventListener("abort", scheduleLateWrites(world));
    // What other gateways do to a shared world is activity too.
    this.stopped.addEventListener(
      "abort",
      world.journal.watch(() => this.activity.touch()),
    );
  }

  /** Opens one more port, and gives its URL. */
  async listen(options: PortOptions = {}): Promise<string> {
    const { host = "127.0.0.1", port = 0, caller = {} } = options;
    if (!isLoopback(host) && !options.token) {
      throw new ListenError(`${host} is open to other machines, so the gateway needs --token`);
    }
    this.isGuarded ||= !isLoopback(host) || Boolean(options.sealed);
    return this.ports.listen(host, port, (raw) => {
      this.activity.touch();
      accept({ site: this, options, raw, caller, since: this.world.journal.seq });
    });
  }

  notice(kind: Notice["kind"], message: string, caller?: Caller): Promise<void> {
    return this.activity.during(() => this.world.notice(kind, message, caller));
  }

  /** Closes every port and socket. Once it resolves, this gateway journals nothing more. */
  async stop(): Promise<void> {
    this.stopper.abort();
    await this.ports.close();
    while (this.activity.busy) await sleep(1);
  }
}
