// The gateway's own endpoints, the control API and MCP, as one fastify app. It is loaded on first use.

import type { IncomingMessage, ServerResponse } from "node:http";
import fastify, { type FastifyRequest } from "fastify";
import type { Request } from "../../fakes/contract/http.ts";
import { checkJsonLimits } from "../../fakes/shared/json-limits.ts";
import { problem, send } from "../calls/respond.ts";
import { type Connection, takeSince } from "../listener/connection.ts";
import type { Destination } from "./destination.ts";
import { fail, MAX_BODY_BYTES, requestOf } from "./request.ts";

type Endpoint = Extract<Destination, { to: "control" | "mcp" }>;

interface Visit {
  connection: Connection;
  endpoint: Endpoint;
}

const visits = new WeakMap<IncomingMessage, Visit>();
const visitOf = (incoming: IncomingMessage): Visit => visits.get(incoming) as Visit;

// Which endpoint is meant depends on the connection, so that is settled before the router is asked.
const app = fastify({
  bodyLimit: MAX_BODY_BYTES,
  rewriteUrl: (incoming) => `/${visitOf(incoming).endpoint.to}`,
});
// The default parsers refuse an empty JSON body and anything that is not JSON or text.
app.removeAllContentTypeParsers();
app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
app.setErrorHandler((error: Error, { raw }, reply) =>
  fail(visitOf(raw).connection, reply.hijack().raw, error),
);

function route<To extends Endpoint["to"]>(
  to: To,
  serve: (
    connection: Connection,
    endpoint: Endpoint & { to: To },
    request: Request,
    response: ServerResponse,
  ) => Promise<void>,
): void {
  app.all(`/${to}`, async ({ raw, body }: FastifyRequest, reply) => {
    const { connection, endpoint } = visitOf(raw);
    await serve(
      connection,
      endpoint as Endpoint & { to: To },
      requestOf(raw, endpoint, body as Buffer | undefined),
      reply.raw,
    );
    reply.hijack();
  });
}

route("control", async (_connection, { control }, request, response) => {
  try {
    // A seed may have any number of values.
    checkJsonLimits(request.body.toString(), Number.POSITIVE_INFINITY);
  } catch (error) {
    // The operator's mistake says nothing about the world, so it is not journaled.
    return send(response, problem(413, (error as Error).message));
  }
  send(response, await control(request));
});
route("mcp", async (connection, { vendor }, request, response) => {
  await connection.site.activity.during(async () => {
    const since = takeSince(connection);
    const { serveMcp } = await import("../mcp/serve.ts");
    await serveMcp(connection, request, response, { since, vendor });
  });
});

/** Resolves once the request has been handed over. */
export async function serveEndpoint(
  visit: Visit,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  visits.set(incoming, visit);
  await app.ready();
  app.routing(incoming, response);
}
