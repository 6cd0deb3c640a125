// The requests that change or judge a live world. None runs a command, loads a module or reads a file.
import { z } from "zod";
import { json, type Reply, type Request } from "../../fakes/contract/http.ts";
import { landUndatedWrites } from "../../gateway/calls/late-writes.ts";
import { problem } from "../../gateway/calls/respond.ts";
import type { World } from "../../gateway/session/world.ts";
import { arm, disarm, faultStatuses } from "../../rules/faults/armed.ts";
import { Names } from "../../rules/names.ts";
import { baseUrls } from "../launch/environment.ts";
import { settle } from "../run/settle.ts";
import { playTurn } from "../run/turns.ts";
import { fieldOf, type Input, inputOf, UsageError } from "../scenario/input.ts";
import { parse } from "../scenario/parse.ts";
import { readAssertions, readFaults } from "../scenario/rules.ts";
import { readSettling } from "../scenario/scenario.ts";
import { readSetup } from "../scenario/setup.ts";
import { readTurn } from "../scenario/turn.ts";
import { judge } from "../verdict/judge.ts";
import type { Handlers } from "./handler.ts";

const list = z.array(z.unknown());
const flag = z.boolean().optional();
const faultsBody = z.strictObject({ faults: list });
const resetBody = z.strictObject({ seed: z.unknown().optional(), faults: list.optional() });
const assertBody = z.strictObject({ assert: list, allow_unsupported: flag, allow_no_calls: flag });

function bodyOf({ body }: Request): Input {
  try {
    return inputOf(body.length > 0 ? JSON.parse(body.toString()) : {});
  } catch {
    throw new UsageError("the body is not JSON");
  }
}

async function setFaults(world: World, request: Request, replace: boolean): Promise<Reply> {
  const body = bodyOf(request);
  parse(faultsBody, body);
  const rules = readFaults(fieldOf(body, "faults"), new Names(world.catalog));
  const added = await world.journal.transact("operator", (tx) => {
    if (replace) disarm(tx);
    tx.record({ type: "faults" });
    return arm(tx, rules);
  });
  return json(200, { ok: true, added, faults: faultStatuses(world.journal.tables) });
}

export const drills: Handlers = {
  "POST /faults": ({ site }, request) => setFaults(site.world, request, true),
  "POST /faults/add": ({ site }, request) => setFaults(site.world, request, false),
  "DELETE /faults": async ({ site }, { query }) => {
    const id = query.get("id") ?? undefined;
    const removed = await site.world.journal.transact("operator", (tx) => {
      tx.record({ type: "faults" });
      return disarm(tx, id);
    });
    return id !== undefined && removed.length === 0
      ? problem(404, `there is no fault ${id}`)
      : json(200, { ok: true, removed });
  },
  "POST /reset": async ({ site: { world } }, request) => {
    const { services, subscribers, ...origin } = world.origin;
    const setup = readSetup(inputOf({ ...origin, ...parse(resetBody, bodyOf(request)) }), services);
    await world.reset({ ...setup, subscribers });
    return json(200, { ok: true });
  },
  "POST /turn": async ({ site: { world }, scenario }, request) => {
    const wanted = readTurn(bodyOf(request), {
      catalog: world.catalog,
      seeded: Object.keys(world.setup.seed),
    });
    await landUndatedWrites(world);
    const { turn, deliveryId, prompt } = await playTurn(world, wanted);
    const { via, text, event } = prompt ?? {};
    const urls = baseUrls(request.origin, world.catalog.custom);
    return json(200, {
      scenario: scenario.name,
      turn,
      delivery: 1,
      deliveryId,
      via,
      text,
      event,
      history: [],
      urls,
    });
  },
  "POST /settle": async ({ site }, request) => {
    const agent = request.query.get("agent");
    // Others may still be at work, so one agent's end waits for nothing.
    if (agent !== null) return landUndatedWrites(site.world, agent).then(() => json(200, { settled: true }));
    const restless = await settle(site, readSettling(bodyOf(request), new Names(site.world.catalog), true));
    return json(200, { settled: restless === undefined, detail: restless });
  },
  "POST /assert": async ({ site, scenario }, request) => {
    const body = bodyOf(request);
    const standards = { ...scenario, ...parse(assertBody, body) };
    const assert = readAssertions(fieldOf(body, "assert"), new Names(site.world.catalog), {
      refuseScripts: true,
    });
    const restless = await settle(site, {});
    if (restless) return problem(409, `the world did not come to rest: ${restless}`);
    const judgement = await judge(await site.world.history(), { ...standards, assert });
    return json(200, { passed: judgement.verdict === "passed", ...judgement });
  },
};
