// One request to a user's own server, on a connection of its own: a reused one could make it arrive twice or never.
import { Agent, IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type { ProxyServer } from "http-proxy-3";
import type { Request } from "../../fakes/contract/http.ts";
import { describeError, openTo } from "../egress/outbound.ts";
import { namedRoute } from "../egress/policy.ts";
import type { Connection } from "../listener/connection.ts";

/** A request for an upstream, and the client that waits for its answer. */
export interface UpstreamRequest {
  connection: Connection;
  incoming: IncomingMessage;
  /** The URL, or its path and query, as the client wrote it. */
  target: string;
  request: Request;
  response: ServerResponse;
}

export type Exchanged =
  /** `upgraded` is the server's end of a WebSocket. */
  { answer: IncomingMessage; upgraded?: Socket } | { answer?: undefined; error: string; unreached?: boolean };

export const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "transfer-encoding",
];

export function isWebSocket({ headers }: Pick<IncomingMessage, "headers">): boolean {
  return headers.upgrade?.toLowerCase() === "websocket";
}

const listeners = new WeakMap<ServerResponse, (exchanged: Exchanged) => void>();
let forwarder: Promise<ProxyServer> | undefined;

async function createForwarder(): Promise<ProxyServer> {
  const { createProxyServer } = await import("http-proxy-3");
  return createProxyServer({ toProxy: true, prependPath: false, selfHandleResponse: true }).on(
    "proxyReq",
    (outgoing, _request, standIn) => {
      const settle = listeners.get(standIn as ServerResponse);
      outgoing.on("response", (answer) => settle?.({ answer: answer.on("error", () => {}) }));
      outgoing.on("upgrade", (answer, upgraded, head) => {
        upgraded.unshift(head);
        settle?.({ answer, upgraded });
      });
      outgoing.on("error", (error) => settle?.({ error: describeError(error) }));
    },
  );
}

/** The request as it goes on: its body has been decoded, and a fault needs to read the answer's. */
function onward({ incoming, request, target }: UpstreamRequest, base: URL, socket: Socket): IncomingMessage {
  const headers = { ...incoming.headers };
  const hasBody = "content-length" in headers || "transfer-encoding" in headers;
  const upgrades = isWebSocket(incoming);
  const ours = ["content-encoding", "expect", ...(upgrades ? [] : ["upgrade", "http2-settings"])];
  for (const name of [...HOP_BY_HOP, ...ours]) delete headers[name];
  Object.assign(headers, {
    host: base.host,
    connection: upgrades ? "upgrade" : "close",
    "accept-encoding": "identity",
    "x-forwarded-host": new URL(request.origin).host,
    "x-forwarded-proto": new URL(request.origin).protocol.slice(0, -1),
    ...(hasBody && { "content-length": String(request.body.length) }),
  });
  const url = base.pathname.replace(/\/$/, "") + target.replace(/^\w+:\/\/[^/?]*\/?/, "/");
  const { method, httpVersion } = incoming;
  return Object.assign(new IncomingMessage(socket), { method, url, headers, httpVersion });
}

/** Resolves with the answer's head. `abandoned` ends the wait for that, and no longer matters afterwards. */
export async function exchange(
  passage: UpstreamRequest,
  base: URL,
  abandoned: AbortSignal,
): Promise<Exchanged> {
  const { connection, request } = passage;
  forwarder ??= createForwarder();
  const proxy = await forwarder;
  let socket: Socket;
  try {
    socket = await openTo(base, namedRoute(connection.site, base), abandoned);
  } catch (error) {
    return { error: abandoned.aborted ? "no connection in time" : describeError(error), unreached: true };
  }
  const hangUp = (): void => void socket.destroy();
  abandoned.addEventListener("abort", hangUp);
  // The client may be long gone, and a write must arrive all the same, so its own request and response are left out.
  const incoming = onward(passage, base, socket);
  const standIn = new ServerResponse(incoming);
  const exchanged = await new Promise<Exchanged>((resolve) => {
    listeners.set(standIn, resolve);
    const agent = Object.assign(new Agent(), { createConnection: () => socket });
    const options = { target: `http://${base.host}`, agent, buffer: Readable.from([request.body]) };
    proxy.web(incoming, standIn, options, (error) => resolve({ error: describeError(error) }));
  });
  abandoned.removeEventListener("abort", hangUp);
  if (!exchanged.answer) hangUp();
  return exchanged;
}
