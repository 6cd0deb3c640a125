// The control API is imported on first use, because fastify is slow to load and many runs never need it.
import fastify, { type FastifyError, type FastifyInstance, type FastifyRequest } from "fastify";
import { json, type Reply } from "../../fakes/contract/http.ts";
import { checkJsonLimits } from "../../fakes/shared/json-limits.ts";
import { bodyTooLarge, decompress, MAX_BODY_BYTES } from "../../gateway/http/body.ts";
import { problem, reportFailure } from "../../gateway/http/problem.ts";
import type { Session } from "../../gateway/session/session.ts";
import { describeUnknownName } from "../../rules/match/nearest.ts";
import { SpecError } from "../../rules/match/spec-error.ts";
import { StoreError } from "../../world/stores/store.ts";
import { UsageError } from "../scenario/parsing/input.ts";
import { type ControlContext, sendReply } from "./context.ts";
import { pageRoutes } from "./page-routes.ts";
import { readRoutes } from "./read-routes.ts";
import { writeRoutes } from "./write-routes.ts";

/** An operator's mistake says nothing about the world, so this limit is not journaled. */
class BodyTooDeep extends Error {}

async function parseJson({ headers }: FastifyRequest, bytes: Buffer): Promise<unknown> {
  const text = decompress(bytes, headers["content-encoding"]).toString();
  try {
    // A seed may have any number of values.
    checkJsonLimits(text, Number.POSITIVE_INFINITY);
    return text === "" ? undefined : JSON.parse(text);
  } catch (error) {
    throw error instanceof SyntaxError
      ? new UsageError("the body is not JSON")
      : new BodyTooDeep((error as Error).message);
  }
}

async function errorReply(session: Session, error: FastifyError): Promise<Reply> {
  const { message, statusCode } = error;
  if (error instanceof UsageError) return json(400, { error: message, problems: error.problems });
  if (error instanceof SpecError)
    return json(400, { error: message, problems: [{ path: error.path, message }] });
  if (error instanceof BodyTooDeep) return problem(413, message);
  if (error instanceof StoreError) return problem(503, message);
  return reportFailure(session, statusCode === 413 ? bodyTooLarge() : error);
}

export function controlApp(context: ControlContext): FastifyInstance {
  const { session } = context;
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true },
  });
  // Every body is JSON, though `curl -d` labels it as a form and `fetch` as plain text.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, parseJson);

  const routes: string[] = [];
  app.addHook("onRoute", ({ method, url }) => void routes.push(`${method} ${url}`));
  app.addHook("preHandler", async ({ is404, routeOptions }) => {
    if (!is404 && !routeOptions.config.survivesLostStore) await session.world.journal.catchUp();
  });
  app.setNotFoundHandler(({ method, url }, reply) => {
    const route = `${method} ${url.replace(/\?.*/s, "")}`;
    return sendReply(reply, problem(404, describeUnknownName("control route", route, routes)));
  });
  app.setErrorHandler(async (error: FastifyError, { raw }, reply) =>
    // A client that vanished in the middle of its request is nobody's failure.
    raw.errored ? reply.send() : sendReply(reply, await errorReply(session, error)),
  );
  for (const register of [readRoutes, writeRoutes, pageRoutes]) register(app, context);
  return app;
}
