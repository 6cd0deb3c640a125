import type { IncomingMessage, ServerResponse } from "node:http";
import type { ProxyServer } from "http-proxy-3";
import { problem, send } from "../calls/respond.ts";
import { type Connection, resetSocket, targetAt } from "../listener/connection.ts";
import { EgressRefused, proxyAuthorization, reportUnreachable, routeTo } from "./policy.ts";

let forwarder: Promise<ProxyServer> | undefined;

async function createForwarder(): Promise<ProxyServer> {
  const { createProxyServer } = await import("http-proxy-3");
  return createProxyServer({ toProxy: true, prependPath: false }).on(
    "proxyRes",
    (upstream, _request, response) => {
      // A stream's headers may come long before its first event, and a stream that dies must not look whole.
      setImmediate(() => response.writableEnded || response.flushHeaders());
      upstream.on("error", () => response.destroy());
    },
  );
}

/** Passes on a request that came in the clear for a host that is not faked. */
export async function forward(
  connection: Connection,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const scheme = url.protocol.slice(0, -1);
  const target = targetAt(url);
  const fail = async (error: unknown): Promise<void> => {
    if (error instanceof EgressRefused) return send(response, problem(403, error.message));
    const wasReset = (error as NodeJS.ErrnoException).code === "ECONNRESET";
    if (wasReset || response.headersSent) return resetSocket(connection.raw);
    send(response, problem(502, await reportUnreachable(connection, target, error)));
  };
  try {
    const route = await routeTo(connection, target, scheme);
    if (request.headers.upgrade?.toLowerCase() === "websocket") {
      const message = `faultgate does not support an unencrypted WebSocket to ${url.host} without CONNECT`;
      await connection.site.notice("unsupported", message, connection.caller);
      return send(response, problem(501, message));
    }
    forwarder ??= createForwarder();
    const proxy = await forwarder;
    delete request.headers["proxy-authorization"];
    delete request.headers["proxy-connection"];
    request.headers.host = url.host;
    request.url = route.proxy ? url.href : url.pathname + url.search;
    const options = route.proxy
      ? { target: route.proxy.origin, headers: proxyAuthorization(route.proxy) }
      : { target: { protocol: url.protocol, host: route.address, port: target.port } };
    response.once("close", connection.site.activity.begin());
    proxy.web(request, response, options, fail);
  } catch (error) {
    await fail(error);
  }
}
