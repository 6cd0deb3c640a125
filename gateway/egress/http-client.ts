// Each request that the gateway makes has a connection of its own. On a reused one it could arrive twice, or never.
import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Client } from "undici";
import { targetOf } from "../net/hosts.ts";
import { dial, type EgressPath } from "./dial.ts";

/** undici is slow to load, and many runs never need it. */
export function loadUndici(): Promise<typeof import("undici")> {
  return import("undici");
}

async function openSocket(url: URL, path: EgressPath, signal: AbortSignal): Promise<Socket> {
  const target = targetOf(url);
  const tcp = await dial(target, path, signal);
  tcp.allowHalfOpen = false;
  if (url.protocol !== "https:") return tcp;
  const { host } = target;
  const socket = connectTls({ socket: tcp, host, servername: isIP(host) ? undefined : host });
  await once(socket, "secureConnect", { signal }).catch((error) => {
    tcp.destroy();
    throw error;
  });
  return socket.on("error", () => {});
}

/**
 * Gives a client for one request. It is connected already, so a failure here means that nothing was sent.
 * `signal` ends only the wait for the connection.
 */
export async function connectClient(
  url: URL,
  path: EgressPath,
  signal: AbortSignal,
  maxResponseSize?: number,
): Promise<Client> {
  const { Client } = await loadUndici();
  const socket = await openSocket(url, path, signal);
  return new Client(url.origin, {
    // undici stalls if it is called back synchronously.
    connect: (_options, connected) =>
      queueMicrotask(() =>
        socket.destroyed ? connected(new Error("other side closed"), null) : connected(null, socket),
      ),
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize,
  });
}
