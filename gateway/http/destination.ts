// Where an HTTP request is going, decided from its head alone.
import type { IncomingMessage } from "node:http";
import type { Catalog } from "../../fakes/catalog.ts";
import type { Reply } from "../../fakes/contract/http.ts";
import { problem } from "../calls/respond.ts";
import { hasBearerToken, isForeign, isLoopback, proxyCaller } from "../listener/access.ts";
import { type Connection, type Control, plainHost, targetOf } from "../listener/connection.ts";
import type { VendorServer } from "../mcp/tool-list.ts";
import { UPSTREAM } from "../upstream/service.ts";

export const CONTROL_PATH = "/_faultgate";
/** It may be repeated, so a client can add it to a control URL that already ends in it. */
const CONTROL_PREFIX = /^(\/_(faultgate|fakeplane))+(?=\/|$)/;

export interface Address {
  origin: string;
  host?: string;
  path: string;
  query: URLSearchParams;
}

export type Destination =
  | ({ to: "fake"; service: string } & Address)
  | ({ to: "mcp"; vendor?: VendorServer } & Address)
  | ({ to: "upstream" } & Address)
  | ({ to: "control"; control: Control } & Address)
  | { to: "elsewhere"; url: URL }
  | { to: "nowhere"; reply: Reply; unsupported?: string };

function nowhere(status: number, message: string, headers?: Record<string, string>): Destination {
  return { to: "nowhere", reply: problem(status, message, headers) };
}

export const PROXY_CHALLENGE = { "proxy-authenticate": 'Basic realm="faultgate"' };
export const NEEDS_PASSWORD = "this faultgate needs its token as the proxy password";

/** Some MCP hosts look for OAuth before they have been refused, and go on without it. */
const DISCOVERY = /\/\.well-known\/(oauth|openid)/;
const NO_OAUTH = nowhere(404, "faultgate's MCP servers need no OAuth");

function atHost({ site }: Connection, url: URL): Destination {
  const host = plainHost(url.hostname);
  const service = site.world.catalog.serviceAt(host);
  if (service === undefined) return { to: "elsewhere", url };
  const address = { host, origin: url.origin, path: url.pathname, query: url.searchParams };
  if (service === UPSTREAM) return { to: "upstream", ...address };
  const server = site.world.catalog.fakes.get(service)?.toolServer;
  if (server?.host !== host) return { to: "fake", service, ...address };
  const path = url.pathname.replace(/\/$/, "");
  if (server.paths.has(path)) return { to: "mcp", vendor: { service, server, path }, ...address };
  if (DISCOVERY.test(path)) return NO_OAUTH;
  const message = `faultgate does not support ${host}${url.pathname}: only Streamable HTTP at /mcp, with a token or none`;
  return { to: "nowhere", reply: problem(404, message), unsupported: message };
}

function atBaseUrl({ site }: Connection, method: string, url: URL): Destination {
  const fakes = new Map([...site.world.catalog.fakes].filter(([name]) => name !== UPSTREAM));
  const { origin, pathname, searchParams: query } = url;
  const [, name = "", rest = ""] = /^\/([^/]*)(.*)$/.exec(pathname) ?? [];
  if (name === "mcp" && rest.length <= 1) return { to: "mcp", origin, path: pathname, query };
  if (fakes.has(name))
    return { to: "fake", service: name, origin: `${origin}/${name}`, path: rest || "/", query };
  const owner = [...fakes].findLast(([, fake]) => fake.ownsPath?.(method, pathname))?.[0];
  if (owner) return { to: "fake", service: owner, origin, path: pathname, query };

  if (DISCOVERY.test(pathname)) return NO_OAUTH;

  const prefixes = [...fakes.keys(), "mcp"].map((service) => `/${service}`).join(", ");
  const message = `faultgate does not support ${method} ${pathname}: its base URLs are ${prefixes}`;
  const isGlance = method === "GET" && ["", "favicon.ico"].includes(name);
  return { to: "nowhere", reply: problem(404, message), unsupported: isGlance ? undefined : message };
}

function atGateway(connection: Connection, request: IncomingMessage, url: URL): Destination {
  const { headers, method = "GET" } = request;
  const [prefix] = CONTROL_PREFIX.exec(url.pathname) ?? [];
  const path = url.pathname.slice(prefix?.length);
  if (isForeign(connection, headers))
    return nowhere(403, "faultgate answers only to its own Host and Origin");
  // A browser cannot send a bearer token for a page. The live page holds no data, and asks its user for the token.
  const isOpen = prefix !== undefined && (path === "/health" || (method === "GET" && path.length <= 1));
  if (!isOpen && !hasBearerToken(connection, headers)) {
    return nowhere(401, "this faultgate needs its token: Authorization: Bearer TOKEN", {
      "www-authenticate": "Bearer",
    });
  }
  if (prefix === undefined) return atBaseUrl(connection, method, url);
  const { control } = connection.options;
  if (!control) return nowhere(404, "an agent's own port has no control API");
  return { to: "control", control, origin: url.origin, path, query: url.searchParams };
}

function findDestination(
  connection: Connection,
  request: IncomingMessage,
  requestTarget: string,
): Destination {
  const { intercepted, site } = connection;
  const isAbsolute = /^https?:\/\//i.test(requestTarget);
  const named = targetOf(request.headers.host, 80);
  const isFaked = named !== undefined && site.world.catalog.serviceAt(named.host) !== undefined;
  const authority = intercepted && !isFaked ? intercepted.host : named && request.headers.host;
  const address = isAbsolute
    ? requestTarget
    : `${intercepted?.secure ? "https" : "http"}://${authority}${requestTarget}`;
  const url = isAbsolute || (authority && requestTarget.startsWith("/")) ? URL.parse(address) : null;
  if (!url) return nowhere(400, "faultgate cannot tell which host this request is for");
  if (intercepted) return atHost(connection, url);

  // A preload sends plain HTTP here as it is, with the real host's name and the usual port.
  const isRedirected =
    isFaked || (named?.port === 80 && !isLoopback(named.host) && !CONTROL_PREFIX.test(url.pathname));
  if (!isAbsolute && !isRedirected) return atGateway(connection, request, url);
  const caller = proxyCaller(connection, request.headers);
  if (!caller) return nowhere(407, NEEDS_PASSWORD, PROXY_CHALLENGE);
  connection.caller = caller;
  return atHost(connection, url);
}

const latest = new WeakMap<Connection, { asked: string; catalog: Catalog; destination: Destination }>();

/** A client often calls one address again and again. Inside a tunnel, nothing but that address decides. */
export function destinationOf(
  connection: Connection,
  request: IncomingMessage,
  requestTarget: string,
): Destination {
  if (!connection.intercepted) return findDestination(connection, request, requestTarget);
  const [asked, { catalog }] = [`${request.headers.host} ${requestTarget}`, connection.site.world];
  const known = latest.get(connection);
  if (known?.asked === asked && known.catalog === catalog) return known.destination;
  const destination = findDestination(connection, request, requestTarget);
  latest.set(connection, { asked, catalog, destination });
  return destination;
}
