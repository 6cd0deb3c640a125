// Node gives a request that asks to upgrade to its `upgrade` listener in place of the usual handler.
import { type IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";

/** Takes over the socket of a WebSocket handshake. */
export type UpgradeHandler = (socket: Socket) => void;

export function isWebSocket({ headers }: Pick<IncomingMessage, "headers">): boolean {
  return headers.upgrade?.toLowerCase() === "websocket";
}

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

/** Gives a handshake a response of its own, so that it can be served, and refused, like any other request. */
export function responseToHandshake(request: IncomingMessage, socket: Socket): ServerResponse {
  const response = Object.assign(new ServerResponse(request), { shouldKeepAlive: false });
  response.assignSocket(socket);
  response.once("finish", () => socket.destroySoon());
  // Nothing else reads the socket yet, and the end of a client that gave up must be noticed.
  socket.once("end", () => socket.destroySoon()).read(0);
  return response;
}

/** `handlerFor` gives nothing for a WebSocket that should be served as an ordinary request. */
export function handleUpgrades(
  server: Server,
  handlerFor: (request: IncomingMessage) => UpgradeHandler | undefined,
): void {
  const find = (request: IncomingMessage): UpgradeHandler | undefined =>
    isWebSocket(request) ? handlerFor(request) : undefined;
  // Later versions of Node ask before they treat a request as an upgrade.
  Object.assign(server, {
    shouldUpgradeCallback: (request: IncomingMessage) => find(request) !== undefined,
  });
  server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.unshift(head);
    const handle = find(request);
    if (handle) handle(socket);
    else decline(server, request, socket);
  });
}
