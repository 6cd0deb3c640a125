// The live page and its two feeds. They change with the page, so they are no part of the promised API.
import { z } from "zod";
import { inputOf } from "../scenario/input.ts";
import { parse } from "../scenario/parse.ts";
import type { Handlers } from "./handler.ts";

const position = z.strictObject({ epoch: z.string().optional(), after: z.int().min(-1).default(-1) });

const live = () => import("../reports/html/live.ts");

export const page: Handlers = {
  "GET /": async () => (await live()).livePage(),
  "GET /page/feed": async ({ site, scenario }, { query }) => {
    const from = parse(position, inputOf(Object.fromEntries(query)));
    return (await live()).liveFeed(site.world, scenario.name, from);
  },
  "GET /page/steps": async ({ site }) => (await live()).liveSteps(site.world),
};
