import { problem } from "../../gateway/calls/respond.ts";
import type { Control } from "../../gateway/listener/connection.ts";
import { unknownName } from "../../rules/match/nearest.ts";
import { SpecError } from "../../rules/match/spec-error.ts";
import { StoreError } from "../../world/stores/store.ts";
import { UsageError } from "../scenario/input.ts";
import type { Controlled } from "./handler.ts";
import { page } from "./page-routes.ts";
import { reads } from "./read-routes.ts";
import { drills } from "./write-routes.ts";

const handlers = new Map(Object.entries({ ...reads, ...drills, ...page }));
const WORKS_ON_A_LOST_WORLD = ["GET /", "POST /reset", "POST /assert"];

export function controlApi(gateway: Controlled): Control {
  return async (request) => {
    const route = `${request.method} ${request.path.replace(/(.)\/$/, "$1") || "/"}`;
    const handler = handlers.get(route);
    if (!handler) return problem(404, unknownName("control route", route, handlers.keys()));
    try {
      if (!WORKS_ON_A_LOST_WORLD.includes(route)) await gateway.site.world.journal.catchUp();
      return await handler(gateway, request);
    } catch (error) {
      if (error instanceof UsageError || error instanceof SpecError) return problem(400, error.message);
      if (error instanceof StoreError) return problem(503, error.message);
      throw error;
    }
  };
}
