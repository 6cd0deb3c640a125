// A request or WebSocket that comes in the clear, for a host that is not faked, is passed on live and unrecorded.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { ProxyServer, ServerOptions } from "http-proxy-3";
import type { Exchange } from "../http/exchange.ts";
import { problem } from "../http/problem.ts";
import type { Activity } from "../session/activity.ts";
import { proxyAuthorization } from "./dial.ts";
import { type EgressPolicy, EgressRefused, type EgressRequest } from "./policy.ts";

export interface PlainRequest extends EgressRequest {
  url: URL;
  incoming: IncomingMessage;
  response: ServerResponse;
  exchange: Exchange;
  /** The request is a WebSocket handshake, and no HTTP parser reads its socket any more. */
  upgrades: boolean;
}

async function createProxy(): Promise<ProxyServer> {
  const { createProxyServer } = await import("http-proxy-3");
  const proxy = createProxyServer({ toProxy: true, prependPath: false });
  proxy.on("proxyReqWs", (handshake, _incoming, socket) => {
    // A server that never answers must not keep the process alive after its client has gone.
    socket.once("close", () => handshake.destroy());
  });
  return proxy.on("proxyRes", (reply, _incoming, response) => {
    // A stream's headers may come long before its first event, and a stream that dies must not look whole.
    setImmediate(() => response.writableEnded || response.flushHeaders());
    reply.on("error", () => response.destroy());
  });
}

export class PlainForwarder {
  private proxy: Promise<ProxyServer> | undefined;

  constructor(
    private readonly policy: EgressPolicy,
    private readonly activity: Activity,
  ) {}

  async forward(request: PlainRequest): Promise<void> {
    const { incoming, response } = request;
    const fail = (error: unknown): Promise<void> => this.fail(request, error);
    try {
      const options = await this.readdress(request);
      this.proxy ??= createProxy();
      const proxy = await this.proxy;
      if (request.upgrades) {
        const socket = response.socket as Socket;
        proxy.ws(incoming, socket, Buffer.alloc(0), options, fail);
        socket.on("data", () => this.activity.touch());
      } else {
        response.once("close", this.activity.begin());
        proxy.web(incoming, response, options, fail);
      }
    } catch (error) {
      await fail(error);
    }
  }

  /** Rewrites the request for its next hop, and says where that is. */
  private async readdress(request: PlainRequest): Promise<ServerOptions> {
    const { url, incoming, target } = request;
    const path = await this.policy.pathTo(request);
    delete incoming.headers["proxy-authorization"];
    delete incoming.headers["proxy-connection"];
    incoming.headers.host = url.host;
    incoming.url = path.proxy ? url.href : url.pathname + url.search;
    return path.proxy
      ? { target: path.proxy.origin, headers: proxyAuthorization(path.proxy) }
      : { target: { protocol: url.protocol, host: path.address, port: target.port } };
  }

  private async fail(request: PlainRequest, error: unknown): Promise<void> {
    const { exchange } = request;
    if (error instanceof EgressRefused) return exchange.send(problem(403, error.message));
    const wasReset = (error as NodeJS.ErrnoException).code === "ECONNRESET";
    if (wasReset || exchange.hasStarted) return exchange.reset();
    exchange.send(problem(502, await this.policy.reportUnreachable(request, error)));
  }
}
