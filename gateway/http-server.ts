// The process's one fastify instance. Every port of every gateway hands its sockets to it.

import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Request } from "../fakes/http.ts";
import { blame } from "../world/failure.ts";
import { StoreError } from "../world/store.ts";
import { asksForLivePage } from "./access.ts";
import { type Connection, takeSince } from "./connection.ts";
import { type Destination, destinationOf } from "./destination.ts";
import { dispatch, overHttp } from "./dispatch.ts";
import { forward } from "./forward.ts";
import { handleUpgrades } from "./upgrade.ts";
import { serveUpstream } from "./upstream/serve.ts";
import { perform, problem, send } from "./wire.ts";

const MAX_BODY_BYTES = 64 * 1024 * 1024;

type Answered = Extract<Destination, { path: string }>;
export type ConnectHandler = (connection: Connection, request: IncomingMessage, head: Buffer) => void;

const connections = new WeakMap<Socket, Connection>();
const destinations = new WeakMap<FastifyRequest, Answered>();

function connectionOf(request: IncomingMessage): Connection {
  return connections.get(request.socket) as Connection;
}

function bodyOf({ body, headers }: FastifyRequest): Buffer {
  const bytes = (body as Buffer | undefined) ?? Buffer.alloc(0);
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity" || bytes.length === 0) return bytes;
  try {
    return (encoding === "br" ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: MAX_BODY_BYTES });
  } catch {
    throw Object.assign(new Error(`the body is not ${encoding}, or is over ${MAX_BODY_BYTES} bytes`), {
      statusCode: 400,
    });
  }
}

/** As `destinationOf` says, except that the live page itself needs no token. */
function admit(connection: Connection, { raw, method, originalUrl, headers }: FastifyRequest): Destination {
  const destination = destinationOf(connection, raw, originalUrl);
  const { control } = connection.options;
  const lacksToken = destination.to === "nowhere" && destination.reply.status === 401;
  if (!lacksToken || !control || !asksForLivePage(method, originalUrl)) return destination;
  return {
    to: "control",
    control,
    origin: `http://${headers.host}`,
    path: "/",
    query: new URLSearchParams(),
  };
}

/** Runs before the body is read, so that a request for another host streams through. */
async function route(request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const connection = connectionOf(request.raw);
  const destination = admit(connection, request);
  if ("path" in destination) return void destinations.set(request, destination);
  reply.hijack();
  if (destination.to === "elsewhere") return forward(connection, destination.url, request.raw, reply.raw);
  if (destination.unsupported)
    await connection.site.notice("unsupported", destination.unsupported, connection.caller);
  send(reply.raw, destination.reply);
}

async function answer(incoming: FastifyRequest, reply: FastifyReply): Promise<void> {
  const connection = connectionOf(incoming.raw);
  const { site, caller } = connection;
  const destination = destinations.get(incoming) as Answered;
  const { origin, host, path, query } = destination;
  const { method, headers } = incoming;
  const request: Request = {
    method,
    origin,
    host,
    path,
    query,
    headers,
    body: bodyOf(incoming),
    receivedAt: Date.now(),
  };
  if (destination.to === "control") {
    const result = await destination.control(request);
    return send(reply.hijack().raw, result);
  }
  await site.activity.during(async () => {
    const since = takeSince(connection);
    if (destination.to === "fake") {
      const asked = { service: destination.service, entrance: overHttp(request), caller, since };
      await perform(connection, reply.raw, await dispatch(site, asked));
    } else if (destination.to === "mcp") {
      const { serveMcp } = await import("./mcp/serve.ts");
      await serveMcp(connection, request, reply.raw, { since, vendor: destination.vendor });
    } else {
      const passage = { connection, incoming: incoming.raw, target: incoming.originalUrl, request };
      await serveUpstream({ ...passage, response: reply.raw }, since);
    }
  });
  reply.hijack();
}

async function fail(
  error: Error & { statusCode?: number },
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const { site, caller } = connectionOf(request.raw);
  const response = reply.hijack().raw;
  // A client that vanished mid-request is nobody's failure.
  if (request.raw.errored && !(error instanceof StoreError)) return void response.destroy();
  let failure = problem(503, error.message);
  if (error instanceof StoreError) {
    site.world.noteOutage(error);
  } else {
    const status = error.statusCode ?? 500;
    const message = status < 500 ? `faultgate could not read a request: ${error.message}` : blame(error);
    failure = problem(status, message);
    await site.notice(status < 500 ? "warning" : "incomplete", message, caller);
  }
  if (response.headersSent) response.destroy();
  else send(response, failure);
}

async function build(onConnect: ConnectHandler): Promise<FastifyInstance> {
  const { default: fastify } = await import("fastify");
  // Routing depends on the connection, so fastify's own router sees one path.
  const app = fastify({ bodyLimit: MAX_BODY_BYTES, rewriteUrl: () => "/" });
  // The default parsers refuse an empty JSON body and anything that is not JSON or text.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.addHook("onRequest", route);
  app.setErrorHandler(fail);
  app.setNotFoundHandler(answer);
  app.all("/", answer);
  app.server.on("connect", (request, _socket, head) => onConnect(connectionOf(request), request, head));
  handleUpgrades(app.server, connectionOf);
  await app.ready();
  return app;
}

let building: Promise<FastifyInstance> | undefined;

/** Gives the function that serves HTTP on a socket, decrypted or plain. */
export async function httpServer(
  onConnect: ConnectHandler,
): Promise<(socket: Socket, connection: Connection) => void> {
  building ??= build(onConnect);
  const { server } = await building;
  return (socket, connection) => {
    connections.set(socket, connection);
    server.emit("connection", socket);
    socket.resume();
  };
}
