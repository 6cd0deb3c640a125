// The live page and its two feeds change together, so they are no part of the promised API.
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { liveFeed, livePage, liveSteps } from "../reports/html/live.ts";
import { type ControlContext, parseQuery, SURVIVES_LOST_STORE, sendReply } from "./context.ts";

const position = z.strictObject({ epoch: z.string().optional(), after: z.int().min(-1).default(-1) });

export function pageRoutes(app: FastifyInstance, { session: { world }, scenario }: ControlContext): void {
  app.get("/", SURVIVES_LOST_STORE, (_request, reply) => sendReply(reply, livePage()));
  app.get("/page/feed", async ({ query }, reply) =>
    sendReply(reply, await liveFeed(world, scenario.name, parseQuery(position, query))),
  );
  app.get("/page/steps", async (_request, reply) => sendReply(reply, await liveSteps(world)));
}
