// Node gives a request that asks to upgrade to its `upgrade` listener in place of the usual handler.
import { type IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Connection } from "../connection.ts";
import { destinationOf } from "../destination.ts";
import { isWebSocket } from "./exchange.ts";

/** Reads the request again as an ordinary one, which it is without `Connection: upgrade`. */
function decline(
  server: Server,
  { method, url, httpVersion, rawHeaders }: IncomingMessage,
  socket: Socket,
): void {
  const lines = rawHeaders.flatMap((name, index) =>
    index % 2 === 0 && !/^(proxy-)?connection$/i.test(name) ? `${name}: ${rawHeaders[index + 1]}\r\n` : [],
  );
  socket.unshift(Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join("")}\r\n`, "latin1"));
  server.emit("connection", socket);
}

/** Sends a WebSocket handshake for an upstream down the usual path, with a socket that no parser is reading. */
export function handleUpgrades(server: Server, connectionOf: (request: IncomingMessage) => Connection): void {
  const isWanted = (request: IncomingMessage): boolean =>
    isWebSocket(request) &&
    destinationOf(connectionOf(request), request, request.url ?? "").to === "upstream";
  // Later versions of Node ask first.
  Object.assign(server, { shouldUpgradeCallback: isWanted });
  server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.unshift(head);
    if (!isWanted(request)) return decline(server, request, socket);
    const response = Object.assign(new ServerResponse(request), { shouldKeepAlive: false });
    response.assignSocket(socket);
    response.once("finish", () => socket.destroySoon());
    // Nothing else reads the socket yet, and the end of a client that gave up must be noticed.
    socket.once("end", () => socket.destroySoon()).read(0);
    server.emit("request", request, response);
  });
}
