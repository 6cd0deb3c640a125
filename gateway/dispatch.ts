import { STATUS_CODES } from "node:http";
import { json, type Reply, type Request } from "../fakes/http.ts";
import type { Fake } from "../fakes/service.ts";
import type { Plan } from "../rules/faults/fault.ts";
import type { Caller } from "../world/entry.ts";
import { Refusal, unsupported } from "../world/failure.ts";
import type { Transaction } from "../world/transaction.ts";
import { currentTurn } from "../world/turns.ts";
import type { Site } from "./connection.ts";
import { LandFirst, type Passed, RequestDoor } from "./door.ts";
import { landUndatedWrites } from "./late-writes.ts";
import { beginPause, Paused, type Resume } from "./pause.ts";
import type { World } from "./world.ts";

export interface Answer {
  reply: Reply;
  /** What a fault does on the wire. */
  plan?: Plan;
  /** Set when a fault fired, so that what the client then saw can be tied to this request. */
  faulted?: { seq: number; epoch: string; caller: Caller };
}

function loadBalancerPage(status: number): Reply {
  const title = `${status} ${STATUS_CODES[status] ?? "Error"}`;
  const body = `<html>\n<head><title>${title}</title></head>\n<body><h1>${title}</h1></body>\n</html>\n`;
  return { status, headers: { "content-type": "text/html" }, body };
}

interface Asked {
  service: string;
  request: Request;
  caller: Caller;
  since: number;
}

function answerIn(
  tx: Transaction,
  world: World,
  asked: Asked,
  passed: Passed[],
): Answer | { resume: Resume; op: string } {
  const { service, request, caller: known, since } = asked;
  const { catalog, setup } = world;
  const fake = catalog.fakes.get(service) as Fake;
  const caller = { ...known, turn: known.turn ?? currentTurn(tx) };
  const idempotencyKey = request.headers["idempotency-key"]?.toString() || undefined;
  const door = new RequestDoor(tx, {
    catalog,
    caller,
    auth: setup.auth ?? "any",
    idempotencyKey,
    keysEverywhere: setup.idempotency === "all",
    passed,
  });
  let reply: Reply;
  try {
    if (!catalog.services.includes(service)) throw unsupported(`${service} here: "backends" leaves it out`);
    reply = fake.answer(request, door);
  } catch (error) {
    if (error instanceof Paused)
      return { resume: beginPause(tx, error, caller), op: error.call.operation.id };
    if (!(error instanceof Refusal)) throw error;
    door.note(error.failure);
    reply = fake.refuse(error.failure, request);
  }
  const { calls, plan } = door.close();
  if (plan?.failure)
    reply = plan.html ? loadBalancerPage(plan.failure.status ?? 500) : fake.refuse(plan.failure, request);
  const answered = plan?.wire === undefined || plan.wire === "truncate";
  tx.record({
    type: "request",
    door: "http",
    status: answered ? reply.status : undefined,
    since,
    ...caller,
    calls,
  });
  const faulted = calls.some((call) => call.fault)
    ? { seq: tx.seq, epoch: world.journal.seed.epoch, caller }
    : undefined;
  return { reply, plan, faulted };
}

/** One request is one transaction. It resolves once the request's entry is stored. */
export async function dispatch(site: Site, asked: Asked): Promise<Answer> {
  const { world } = site;
  const { service, caller } = asked;
  const passed: Passed[] = [];
  await world.catalog.fakes.get(service)?.load?.();
  for (;;) {
    try {
      const outcome = await world.journal.transact("agent", (tx) => answerIn(tx, world, asked, passed));
      if ("reply" in outcome) return outcome;
      const fired = await outcome.resume(site);
      if (!fired)
        return { reply: json(503, { error: "faultgate's world was reset while this call was held" }) };
      passed.push({ op: outcome.op, fired });
    } catch (error) {
      if (!(error instanceof LandFirst)) throw error;
      await landUndatedWrites(world, caller.agent ?? "");
    }
  }
}
