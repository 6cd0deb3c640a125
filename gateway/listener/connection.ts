import type { Socket } from "node:net";
import type { Authority } from "../../certs/authority.ts";
import type { Reply, Request } from "../../fakes/contract/http.ts";
import type { Caller, Notice } from "../../world/journal/entry.ts";
import type { Activity } from "../activity.ts";
import type { EventDispatcher } from "../deliveries/dispatcher.ts";
import type { Egress } from "../egress/policy.ts";
import type { World } from "../session/world.ts";

/** Answers a request under the control API's prefix, which has been taken off its path. */
export type Control = (request: Request) => Promise<Reply>;

/** What all the ports of one gateway share. */
export interface GatewayContext {
  readonly world: World;
  readonly authority: Authority;
  readonly egress: Egress;
  readonly activity: Activity;
  /** The ports that the gateway itself listens on. */
  readonly ports: { numbers: ReadonlySet<number> };
  readonly courier: EventDispatcher;
  /** Someone whom it does not trust with this machine can reach it: a network, or a sandbox. */
  readonly isGuarded: boolean;
  /** Set by whoever starts the agents. Resolves once the caller is dead, or with false if it cannot be killed. */
  crash?(caller: Caller, signal: NodeJS.Signals): Promise<boolean>;
  /** Aborted once the gateway has begun to close its own sockets. */
  readonly stopped: AbortSignal;
  /** Never fails, so it is safe to leave unawaited. */
  notice(kind: Notice["kind"], message: string, caller?: Caller): Promise<void>;
}

export interface PortOptions {
  host?: string;
  port?: number;
  /** Whose port this is. On a shared port, the proxy user name says who is calling. */
  caller?: Caller;
  control?: Control;
  token?: string;
  /** For a sandboxed agent, which may not reach this machine's other ports through us either. */
  sealed?: boolean;
}

export interface Target {
  host: string;
  port: number;
}

export interface Connection {
  readonly site: GatewayContext;
  readonly options: PortOptions;
  /** The TCP socket. A TLS socket cannot send a reset. */
  readonly raw: Socket;
  caller: Caller;
  /** The journal's last entry when the client connected, until its first request has taken that. */
  since?: number;
  /** Set once CONNECT or SNI has named a host that is answered here. */
  intercepted?: { host: string; secure: boolean };
}

/** Lower case, with no brackets and no root dot, so that `Slack.com.` is not another host. */
export function plainHost(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.+$/g, "");
}

export function targetOf(authority: string | undefined, defaultPort: number): Target | undefined {
  const [, name, port = defaultPort] =
    /^(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?$/i.exec(authority ?? "") ?? [];
  return name && Number(port) <= 65_535 ? { host: plainHost(name), port: Number(port) } : undefined;
}

export function resetSocket(socket: Socket): void {
  if (socket.destroyed) return;
  // A reset cannot follow a FIN that is being sent.
  if (socket.connecting || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}

/** The journal's last entry when the client began its present request. */
export function takeSince(connection: Connection): number {
  const { since = connection.site.world.journal.seq } = connection;
  connection.since = undefined;
  return since;
}

export function targetAt({ protocol, hostname, port }: URL): Target {
  return { host: plainHost(hostname), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}
