// The process's one HTTP server. Every port of every gateway hands its sockets to it.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { dispatch, overHttp } from "../calls/dispatch.ts";
import { perform, send } from "../calls/respond.ts";
import { forward } from "../egress/forward.ts";
import { type Connection, takeSince } from "../listener/connection.ts";
import { serveUpstream } from "../upstream/serve.ts";
import { destinationOf } from "./destination.ts";
import { fail, readBody, requestOf } from "./request.ts";
import { handleUpgrades } from "./upgrade.ts";

/** Longer than clients keep an idle connection, so that none is closed under a request. */
const KEEP_ALIVE_MS = 72_000;

export type ConnectHandler = (connection: Connection, request: IncomingMessage, head: Buffer) => void;

const connections = new WeakMap<Socket, Connection>();

function connectionOf(request: IncomingMessage): Connection {
  return connections.get(request.socket) as Connection;
}

async function answer(
  connection: Connection,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { site } = connection;
  const target = incoming.url ?? "";
  const destination = destinationOf(connection, incoming, target);
  const { caller } = connection;
  // Before the body is read, so that a request for another host streams through.
  if (destination.to === "elsewhere") return forward(connection, destination.url, incoming, response);
  if (destination.to === "nowhere") {
    if (destination.unsupported) await site.notice("unsupported", destination.unsupported, caller);
    return send(response, destination.reply);
  }
  if (destination.to === "control" || destination.to === "mcp") {
    const end = destination.to === "mcp" ? site.activity.begin() : undefined;
    const { serveEndpoint } = await import("./endpoints.ts").finally(end);
    return serveEndpoint({ connection, endpoint: destination }, incoming, response);
  }
  // A call to a fake meets no framework: fastify is slow to load, and adds to the cost of each.
  const request = requestOf(incoming, destination, await readBody(incoming));
  const end = site.activity.begin();
  try {
    const since = takeSince(connection);
    if (destination.to === "upstream")
      return await serveUpstream({ connection, incoming, target, request, response }, since);
    const asked = { service: destination.service, entrance: overHttp(request), caller, since };
    await perform(connection, response, await dispatch(site, asked));
  } finally {
    end();
  }
}

/** Gives the function that serves HTTP on a socket, decrypted or plain. */
export function httpServer(onConnect: ConnectHandler): (socket: Socket, connection: Connection) => void {
  const server: Server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 0 },
    (incoming, response) => {
      const connection = connectionOf(incoming);
      answer(connection, incoming, response).catch((error) => fail(connection, response, error));
    },
  );
  server.on("connect", (request, _socket, head) => onConnect(connectionOf(request), request, head));
  handleUpgrades(server, connectionOf);
  return (socket, connection) => {
    connections.set(socket, connection);
    server.emit("connection", socket);
    socket.resume();
  };
}
