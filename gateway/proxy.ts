import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Authority } from "../certs/authority.ts";
import type { Caller, Notice } from "../world/entry.ts";
import { isLoopback } from "./access.ts";
import { Activity } from "./activity.ts";
import type { PortOptions, Site } from "./connection.ts";
import type { Egress } from "./egress.ts";
import { scheduleLateWrites } from "./late-writes.ts";
import { accept, warmUp } from "./listener.ts";
import type { World } from "./world.ts";

export class ListenError extends Error {}

function urlOf({ address, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${address.includes(":") ? `[${address}]` : address}:${port}`;
}

/** One world's gateway: its ports, and the sockets and timers behind them. */
export class ProxySite implements Site {
  readonly activity = new Activity();
  readonly ports = new Set<number>();
  stopping = false;
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly stopLateWrites: () => void;

  constructor(
    readonly world: World,
    readonly authority: Authority,
    readonly egress: Egress,
  ) {
    this.stopLateWrites = scheduleLateWrites(world, (error) => {
      void this.notice("incomplete", `faultgate itself failed: ${(error as Error).message}`);
    });
  }

  /** Opens one more port, and gives its URL. */
  async listen(options: PortOptions = {}): Promise<string> {
    const { host = "127.0.0.1", port = 0, caller = {} } = options;
    if (!isLoopback(host) && !options.token) {
      throw new ListenError(`${host} is open to other machines, so the gateway needs --token`);
    }
    await warmUp();
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (raw) => {
      this.sockets.add(raw);
      raw.once("close", () => this.sockets.delete(raw));
      this.activity.touch();
      accept({ site: this, options, raw, caller });
    });
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const why = code === "EADDRINUSE" ? "the port is taken; choose another with --port" : message;
      throw new ListenError(`cannot listen on ${host}:${port}: ${why}`);
    }
    this.servers.push(server);
    const address = server.address() as AddressInfo;
    this.ports.add(address.port);
    return urlOf(address);
  }

  notice(kind: Notice["kind"], message: string, caller?: Caller): Promise<void> {
    return this.activity.during(() => this.world.notice(kind, message, caller)).catch(() => {});
  }

  /** Closes every port and socket. Once it resolves, nothing more is journaled. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.stopLateWrites();
    const closed = this.servers.splice(0).map((server) => once(server.close(), "close"));
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(closed);
    while (this.activity.busy) await sleep(1);
  }
}
