// What happens to a socket before it speaks HTTP to us: CONNECT, TLS by SNI, a tunnel, or a refusal.
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { EgressRefused, reportUnreachable, routeTo } from "../egress/policy.ts";
import { dial, pass, watchTunnel } from "../egress/tunnel.ts";
import { NEEDS_PASSWORD, PROXY_CHALLENGE } from "../http/destination.ts";
import { httpServer } from "../http/server.ts";
import { proxyCaller } from "./access.ts";
import { ACCESS_DENIED, isTls, peek, serverNameIn } from "./client-hello.ts";
import { type Connection, plainHost, type Target, targetOf } from "./connection.ts";
import { OWN_PORT, SEALED_HEADER } from "./remote-port.ts";

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

function isFaked({ site }: Connection, host: string | undefined): host is string {
  return host !== undefined && site.world.catalog.serviceAt(host) !== undefined;
}

function nameAskedFor(opening: Buffer): string | undefined {
  const name = serverNameIn(opening);
  return name === undefined ? undefined : plainHost(name);
}

function guarded(connection: Connection, work: Promise<void>): void {
  work.catch(async (error: Error) => {
    await connection.site.notice(
      "incomplete",
      `faultgate itself failed: ${error.message}`,
      connection.caller,
    );
    connection.raw.destroy();
  });
}

const serve = httpServer((connection, request, head) =>
  guarded(connection, connect(connection, request, head)),
);

async function decrypt(connection: Connection, host: string | undefined): Promise<void> {
  const { site, raw, caller } = connection;
  const { hosts } = site.world.catalog;
  const secureContext = await site.authority.contextFor(host ? [host] : hosts);
  if (raw.destroyed) return;
  const socket = new TLSSocket(raw, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
  let cause = "the client hung up";
  const warn = (): void => {
    if (site.stopped.aborted) return;
    const advice = "The client may not trust faultgate's CA; try `faultgate doctor`.";
    void site.notice(
      "warning",
      `the TLS handshake for ${host ?? "an unnamed host"} failed: ${cause}. ${advice}`,
      caller,
    );
  };
  const abandon = (): void => void socket.destroy();
  // A TLS socket that no tls.Server owns reports a failed handshake only through this event.
  socket.on("_tlsError", (error: Error & { reason?: string }) => {
    cause = error.reason ?? cause;
    abandon();
  });
  socket.on("error", abandon).once("end", abandon).once("close", warn);
  // A client that hung up while its certificate was being made has ended only the TCP socket.
  raw.once("end", abandon);
  socket.once("secure", () => {
    raw.off("end", abandon);
    socket.off("close", warn).off("end", abandon);
    serve(socket, { ...connection, intercepted: { host: host ?? "", secure: true } });
  });
}

/** Answers a faked host, with or without TLS. */
async function intercept(connection: Connection, host: string): Promise<void> {
  const opening = await peek(connection.raw);
  if (!opening) return void connection.raw.destroy();
  if (!isTls(opening)) return serve(connection.raw, { ...connection, intercepted: { host, secure: false } });
  const name = nameAskedFor(opening);
  return decrypt(connection, isFaked(connection, name) ? name : host);
}

async function relay(connection: Connection, server: Socket): Promise<void> {
  const { raw, site } = connection;
  const hangUp = (): void => void server.destroy();
  raw.once("close", hangUp);
  // Some servers speak first. The client's side waits until its hello has been looked at.
  pass(server, raw);
  const opening = await peek(raw);
  raw.off("close", hangUp);
  const name = opening && nameAskedFor(opening);
  if (isFaked(connection, name)) {
    // A client that resolved the vendor's name itself asks for an address. It still must not get there.
    server.unpipe(raw).removeAllListeners("close").destroy();
    return decrypt(connection, name);
  }
  watchTunnel(site.activity, raw, server);
  pass(raw, server);
}

/** A socket to a host that is not faked, or else the status and words of a refusal. */
async function reach(
  connection: Connection,
  target: Target,
): Promise<Socket | [status: number, message: string]> {
  return connection.site.activity.during(async () => {
    const gone = new AbortController();
    connection.raw.once("close", () => gone.abort());
    try {
      return await dial(target, await routeTo(connection, target), gone.signal);
    } catch (error) {
      if (error instanceof EgressRefused) return [403, error.message];
      return [502, connection.raw.destroyed ? "" : await reportUnreachable(connection, target, error)];
    }
  });
}

/** Most clients show only a failed CONNECT's status line, so the message is its reason phrase too. */
function refuse(
  { raw }: Connection,
  status: number,
  message: string,
  headers: Record<string, string> = {},
): void {
  const all = {
    ...headers,
    "content-type": "text/plain",
    "content-length": message.length + 1,
    connection: "close",
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  raw.resume().end(`HTTP/1.1 ${status} ${message}\r\n${lines.join("")}\r\n${message}\n`);
}

async function connect(outer: Connection, request: IncomingMessage, head: Buffer): Promise<void> {
  if (outer.intercepted) return void outer.raw.destroy();
  const caller = proxyCaller(outer, request.headers);
  if (!caller) return refuse(outer, 407, NEEDS_PASSWORD, PROXY_CHALLENGE);
  const target = targetOf(request.url, 443);
  if (!target) return refuse(outer, 400, "CONNECT takes host:port");
  const connection = { ...outer, caller };
  connection.raw.unshift(head);
  if (target.host === OWN_PORT.host) {
    const { host, sealed } = outer.options;
    connection.raw.write(ESTABLISHED);
    return greet({
      ...connection,
      options: { host, caller, sealed: sealed || SEALED_HEADER in request.headers },
    });
  }
  if (isFaked(connection, target.host)) {
    connection.raw.write(ESTABLISHED);
    return intercept(connection, target.host);
  }
  const server = await reach(connection, target);
  if (Array.isArray(server)) return refuse(connection, ...server);
  connection.raw.write(ESTABLISHED);
  return relay(connection, server);
}

async function greet(connection: Connection): Promise<void> {
  const { raw, options } = connection;
  const opening = await peek(raw);
  if (!opening) return void raw.destroy();
  if (!isTls(opening)) return serve(raw, connection);
  // Direct TLS has no way to carry the token.
  if (options.token !== undefined) return void raw.resume().end(ACCESS_DENIED);
  const name = nameAskedFor(opening);
  if (name === undefined || isFaked(connection, name)) return decrypt(connection, name);
  const server = await reach(connection, { host: name, port: 443 });
  if (!Array.isArray(server)) return relay(connection, server);
  if (server[0] === 403) raw.resume().end(ACCESS_DENIED);
  else raw.destroy();
}

export function accept(connection: Connection): void {
  guarded(connection, greet(connection));
}
