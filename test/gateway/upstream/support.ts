import { readFileSync } from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { ProxyAgent, request } from "undici";
import { onTestFinished } from "vitest";
import { gatewayFor } from "../../support/library.ts";
import { serve } from "../../support/servers.ts";

export const HOST = "api.shop.example";
export const OP = `upstream.${HOST}`;

const created = (_request, response) =>
  response.writeHead(201, { "content-type": "application/json" }).end('{"id":"re_1"}');

/** Starts a stand-in for the user's server, which records the requests that reach it. */
export async function upstreamServer(handler = created) {
  const received = [];
  const server = http.createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    received.push({ method, url, headers, body: await text(incoming) });
    handler(incoming, response);
  });
  return { server, received, url: `http://127.0.0.1:${await serve(server)}` };
}

/** Starts a gateway with this upstream, and a client that reaches it as HOST through the proxy. */
export async function gatewayInFrontOf(url, faults = [], host = HOST) {
  const proxy = await gatewayFor({ upstreams: { [host]: url }, faults });
  const ca = readFileSync(proxy.gateway.env.FAULTGATE_CA);
  const dispatcher = new ProxyAgent({ uri: proxy.urls.base, requestTls: { ca } });
  onTestFinished(() => dispatcher.destroy());
  const call = (path, options) => request(`https://${host}${path}`, { dispatcher, ...options });
  return { ...proxy, call, dispatcher };
}
