import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { targetAt } from "../listener/connection.ts";
import type { EgressPath } from "./policy.ts";
import { dial } from "./tunnel.ts";

/** A socket on which to speak HTTP to a URL, with its certificate verified. `signal` ends only the wait for it. */
export async function openTo(url: URL, route: EgressPath, signal: AbortSignal): Promise<Socket> {
  const target = targetAt(url);
  const tcp = await dial(target, route, signal);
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

export function describeError(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return code ?? message;
}
