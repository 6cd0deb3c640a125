// A journaled request goes on to the user's own server from its buffered body, since its client may be long gone.
import type { IncomingHttpHeaders } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type { Client, Dispatcher } from "undici";
import type { Request } from "../../fakes/contract/http.ts";
import type { EgressPath } from "../egress/dial.ts";
import { connectClient } from "../egress/http-client.ts";
import { isWebSocket } from "../http/upgrade.ts";
import { describeNetworkError } from "../net/sockets.ts";

export interface UpstreamRequest {
  request: Request;
  /** The URL, or its path and query, as the client wrote it. */
  target: string;
  /** The URL of the user's server. */
  base: URL;
}

export interface UpstreamReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
  /** The server's end of a WebSocket. */
  upgraded?: Socket;
  /** Closes the connection to the server. */
  discard(): void;
}

export interface NoReply {
  error: string;
  /** No connection could be made, so nothing was sent. */
  unreached?: boolean;
}

export const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "transfer-encoding",
];
/** The body has been read and decompressed, and undici writes its own upgrade headers. */
const OUTDATED = ["content-encoding", "content-length", "expect", "upgrade", "http2-settings"];

function optionsFor({ request, target, base }: UpstreamRequest): Dispatcher.DispatchOptions {
  const origin = new URL(request.origin);
  const headers: IncomingHttpHeaders = {
    ...request.headers,
    host: base.host,
    // A fault may need to read the reply's body.
    "accept-encoding": "identity",
    "x-forwarded-host": origin.host,
    "x-forwarded-proto": origin.protocol.slice(0, -1),
  };
  for (const name of [...HOP_BY_HOP, ...OUTDATED]) delete headers[name];
  const path = base.pathname.replace(/\/$/, "") + target.replace(/^\w+:\/\/[^/?]*\/?/, "/");
  const mode = isWebSocket(request) ? { upgrade: "websocket" } : { reset: true };
  return { method: request.method, path, headers, body: request.body, ...mode };
}

/** `client.request` cannot upgrade, and `client.upgrade` hides a server's refusal, so this uses `dispatch`. */
function awaitHead(client: Client, options: Dispatcher.DispatchOptions): Promise<UpstreamReply | NoReply> {
  return new Promise((resolve) => {
    let resume = (): void => {};
    const body = new Readable({ read: () => resume() }).on("error", () => {});
    body.once("close", () => void client.destroy());
    client.dispatch(options, {
      onRequestStart() {},
      onRequestUpgrade(_controller, status, headers, socket) {
        body.push(null);
        body.resume();
        resolve({ status, headers, body, upgraded: socket as Socket, discard: () => socket.destroy() });
      },
      onResponseStart(controller, status, headers) {
        resume = () => controller.resume();
        if (status >= 200) resolve({ status, headers, body, discard: () => body.destroy() });
      },
      onResponseData(controller, chunk) {
        if (!body.push(chunk)) controller.pause();
      },
      onResponseEnd: () => void body.push(null),
      onResponseError(_controller, error) {
        resolve({ error: describeNetworkError(error) });
        body.destroy(error);
      },
    });
  });
}

/** Resolves with the reply's head. `abandoned` ends the wait for that, and no longer matters afterwards. */
export async function sendUpstream(
  upstream: UpstreamRequest,
  path: EgressPath,
  abandoned: AbortSignal,
): Promise<UpstreamReply | NoReply> {
  let client: Client;
  try {
    client = await connectClient(upstream.base, path, abandoned);
  } catch (error) {
    return {
      error: abandoned.aborted ? "no connection in time" : describeNetworkError(error),
      unreached: true,
    };
  }
  const hangUp = (): void => void client.destroy();
  abandoned.addEventListener("abort", hangUp);
  const result = await awaitHead(client, optionsFor(upstream));
  abandoned.removeEventListener("abort", hangUp);
  return result;
}
