import { STATUS_CODES } from "node:http";
import { json, type Reply, type Request } from "../../fakes/contract/http.ts";
import type { CallContext, Fake } from "../../fakes/contract/service.ts";
import type { Plan } from "../../rules/faults/fault.ts";
import { type Failure, Refusal, unsupported } from "../../world/failure.ts";
import type { Call, Caller } from "../../world/journal/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import { currentTurn } from "../../world/turns.ts";
import { enqueueEvents } from "../deliveries/enqueue.ts";
import type { GatewayContext } from "../listener/connection.ts";
import type { World } from "../session/world.ts";
import { landUndatedWrites } from "./late-writes.ts";
import { beginPause, Paused, type Resume } from "./pause.ts";
import { CallPipeline, LandFirst, type Passed } from "./pipeline.ts";

export interface Answer {
  reply: Reply;
  /** What a fault does on the wire. */
  plan?: Plan;
  calls: Call[];
  /** The request's entry, so that what follows can be tied to it. */
  origin: { seq: number; epoch: string; caller: Caller };
}

/** How a request that came in by one door becomes calls, and its failure a reply. */
export interface ProtocolAdapter {
  door: "http" | "mcp" | "upstream";
  idempotencyKey?: string;
  answer(fake: Fake, door: CallContext): Reply;
  refuse(fake: Fake, failure: Failure): Reply;
}

export function overHttp(request: Request): ProtocolAdapter {
  return {
    door: "http",
    idempotencyKey: request.headers["idempotency-key"]?.toString() || undefined,
    answer: (fake, door) => fake.answer(request, door),
    refuse: (fake, failure) => fake.refuse(failure, request),
  };
}

/** Stands for the reply that an upstream is yet to give. */
export const FORWARDED: Reply = { status: 200, headers: {}, body: "" };

function loadBalancerPage(status: number): Reply {
  const title = `${status} ${STATUS_CODES[status] ?? "Error"}`;
  const body = `<html>\n<head><title>${title}</title></head>\n<body><h1>${title}</h1></body>\n</html>\n`;
  return { status, headers: { "content-type": "text/html" }, body };
}

export interface DispatchRequest {
  service: string;
  entrance: ProtocolAdapter;
  caller: Caller;
  since: number;
}

function answerIn(
  tx: Transaction,
  world: World,
  asked: DispatchRequest,
  passed: Passed[],
): Answer | { resume: Resume; op: string } {
  const { service, entrance, caller: known, since } = asked;
  const { catalog, setup } = world;
  const fake = catalog.fakes.get(service) as Fake;
  const caller = { ...known, turn: known.turn ?? currentTurn(tx) };
  const door = new CallPipeline(tx, {
    catalog,
    caller,
    auth: setup.auth ?? "any",
    idempotencyKey: entrance.idempotencyKey,
    keysEverywhere: setup.idempotency === "all",
    passed,
  });
  let reply: Reply;
  try {
    if (!catalog.services.includes(service)) throw unsupported(`${service} here: "backends" leaves it out`);
    reply = entrance.answer(fake, door);
  } catch (error) {
    if (error instanceof Paused)
      return { resume: beginPause(tx, error, caller), op: error.call.operation.id };
    if (!(error instanceof Refusal)) throw error;
    door.note(error.failure);
    reply = entrance.refuse(fake, error.failure);
  }
  const { calls, plan } = door.close();
  if (calls.some(({ landed }) => landed)) enqueueEvents(tx, catalog);
  if (plan?.failure)
    reply = plan.html ? loadBalancerPage(plan.failure.status ?? 500) : entrance.refuse(fake, plan.failure);
  const answered = reply !== FORWARDED && (plan?.wire === undefined || plan.wire === "truncate");
  tx.record({
    type: "request",
    door: entrance.door,
    status: answered ? reply.status : undefined,
    since,
    ...caller,
    calls,
  });
  return { reply, plan, calls, origin: { seq: tx.seq, epoch: world.journal.seed.epoch, caller } };
}

/** One request is one transaction. It resolves once the request's entry is stored. */
export async function dispatch(site: GatewayContext, asked: DispatchRequest): Promise<Answer> {
  const { world } = site;
  const { service, caller } = asked;
  const passed: Passed[] = [];
  const fake = world.catalog.fakes.get(service);
  if (fake?.load) await fake.load();
  for (;;) {
    try {
      const outcome = await world.journal.transact("agent", (tx) => answerIn(tx, world, asked, passed));
      if ("reply" in outcome) return outcome;
      const fired = await outcome.resume(site);
      if (!fired) {
        const reply = json(503, { error: "faultgate's world was reset while this call was held" });
        return { reply, calls: [], origin: { seq: 0, epoch: "", caller } };
      }
      passed.push({ op: outcome.op, fired });
    } catch (error) {
      if (!(error instanceof LandFirst)) throw error;
      await landUndatedWrites(world, caller.agent ?? "");
    }
  }
}
