// Node gives a request that asks to upgrade to its `upgrade` listener in place of the usual handler.
import { type IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { acceptLink } from "../deliveries/accept-socket.ts";
import type { Connection } from "../listener/connection.ts";
import { isWebSocket } from "../upstream/request.ts";
import { destinationOf } from "./destination.ts";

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

/** Sends a handshake down the usual path, with a socket that no parser is reading. */
function asRequest(server: Server, request: IncomingMessage, socket: Socket): void {
  const response = Object.assign(new ServerResponse(request), { shouldKeepAlive: false });
  response.assignSocket(socket);
  response.once("finish", () => socket.destroySoon());
  // Nothing else reads the socket yet, and the end of a client that gave up must be noticed.
  socket.once("end", () => socket.destroySoon()).read(0);
  server.emit("request", request, response);
}

/** Takes WebSockets for an upstream, and for a service that sends its events that way. */
export function handleUpgrades(server: Server, connectionOf: (request: IncomingMessage) => Connection): void {
  function takerOf(request: IncomingMessage): ((socket: Socket) => void) | undefined {
    if (!isWebSocket(request)) return undefined;
    const connection = connectionOf(request);
    const destination = destinationOf(connection, request, request.url ?? "");
    if (destination.to === "upstream") return (socket) => asRequest(server, request, socket);
    if (destination.to !== "fake") return undefined;
    const { service, path, query } = destination;
    const { world, activity } = connection.site;
    const protocol = world.catalog.fakes.get(service)?.events?.socket;
    if (!protocol?.isAt(path)) return undefined;
    return (socket) =>
      void activity
        .during(() => acceptLink(connection, request, { service, protocol, query }))
        .catch((error) => {
          socket.destroy();
          world.noteOutage(error);
        });
  }

  // Later versions of Node ask first.
  Object.assign(server, {
    shouldUpgradeCallback: (request: IncomingMessage) => takerOf(request) !== undefined,
  });
  server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.unshift(head);
    const take = takerOf(request);
    if (take) take(socket);
    else decline(server, request, socket);
  });
}
