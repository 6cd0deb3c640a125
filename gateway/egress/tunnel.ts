import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import type { Activity } from "../activity.ts";
import { resetSocket, type Target } from "../listener/connection.ts";
import { type EgressPath, proxyAuthorization } from "./policy.ts";

/** Less than this from a client is TLS or HTTP/2 housekeeping, and not a request. */
const SMALLEST_REQUEST = 150;

export async function throughProxy(
  proxy: URL,
  { host, port }: Target,
  options: Pick<http.RequestOptions, "signal" | "headers"> = {},
): Promise<Socket> {
  const authority = `${host.includes(":") ? `[${host}]` : host}:${port}`;
  const headers = { host: authority, ...proxyAuthorization(proxy), ...options.headers };
  const client = proxy.protocol === "https:" ? https : http;
  const request = client.request(proxy.origin, {
    ...options,
    method: "CONNECT",
    path: authority,
    headers,
    agent: false,
  });
  const [response, socket, head] = (await once(request.end(), "connect")) as [
    http.IncomingMessage,
    Socket,
    Buffer,
  ];
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${proxy.host} answered ${response.statusCode}`);
  }
  socket.unshift(head);
  socket.allowHalfOpen = true;
  return socket.setNoDelay().on("error", () => {});
}

export async function dial(target: Target, route: EgressPath, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  // A socket keeps its signal for life, and this one is only for the wait.
  const waiting = new AbortController();
  const abort = (): void => waiting.abort();
  signal.addEventListener("abort", abort);
  try {
    if (route.proxy) return await throughProxy(route.proxy, target, { signal: waiting.signal });
    const socket = connect({
      host: route.address,
      port: target.port,
      noDelay: true,
      allowHalfOpen: true,
      signal: waiting.signal,
    });
    await once(socket, "connect");
    return socket.on("error", () => {});
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/** What `from` says goes to `to` at once, and so does the way in which it ends. */
export function pass(from: Socket, to: Socket): void {
  from.pipe(to);
  from.on("error", () => (to instanceof TLSSocket ? to.destroy() : resetSocket(to)));
  from.on("close", () => to.destroySoon());
  if (from.destroyed) to.destroy();
}

export function splice(a: Socket, b: Socket): void {
  pass(a, b);
  pass(b, a);
}

/** The bytes are opaque, so a request that has had no answer yet is the only sign of a model thinking. */
export function watchTunnel(activity: Activity, client: Socket, server: Socket): void {
  let answered: (() => void) | undefined;
  const endWait = (): void => {
    answered?.();
    answered = undefined;
    activity.touch();
  };
  client.on("data", (chunk: Buffer) => {
    if (chunk.length >= SMALLEST_REQUEST) answered ??= activity.begin();
  });
  server.on("data", endWait);
  client.on("close", endWait);
}
