// Plays a trace's calls through the fakes' own doors, to learn their operations and effects.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Fake } from "../../../fakes/contract/fake.ts";
import type { Reply, Request } from "../../../fakes/contract/http.ts";
import type { Tool } from "../../../fakes/contract/tool.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { httpAdapter, type ProtocolAdapter } from "../../../gateway/calls/dispatch.ts";
import { runDeferred } from "../../../gateway/calls/late-writes.ts";
import { CallPipeline } from "../../../gateway/calls/pipeline.ts";
import { toolAdapter } from "../../../gateway/mcp/adapter.ts";
import { seedWorld } from "../../../gateway/session/setup.ts";
import { SpecError } from "../../../rules/match/spec-error.ts";
import { Refusal } from "../../../world/failure.ts";
import type { Actor, Effect, Fields, Call as Recorded } from "../../../world/journal/entry.ts";
import { Redactor } from "../../../world/redaction/redactor.ts";
import { State } from "../../../world/state/state.ts";
import { Transaction, type TransactionStart } from "../../../world/transaction.ts";
import type { Call, HttpCall } from "../trace.ts";
import { jsonIn, toolAnswer } from "../../../fakes/models/traces/values.ts";

export interface Performed {
  calls: Recorded[];
  effects: Effect[];
  answer?: unknown;
  /** Why the fake did not do it. */
  refusal?: string;
  isUnsupported?: boolean;
}

function requestOf({ method, url, headers, body }: Omit<HttpCall, "type" | "ending">): Request {
  const { origin, hostname, pathname, searchParams } = new URL(url);
  const isText = typeof body === "string";
  return {
    method,
    origin,
    host: hostname,
    path: pathname,
    query: searchParams,
    headers: {
      "content-type": isText ? "text/plain" : "application/json",
      "idempotency-key": headers["idempotency-key"],
    },
    body: Buffer.from(isText ? body : (JSON.stringify(body) ?? "")),
    receivedAt: 0,
  };
}

function entranceOf(call: Call, tool: Tool | undefined): ProtocolAdapter {
  if (call.type === "http") return httpAdapter(requestOf(call));
  if (!tool) throw new Error(`${call.name} was not bound to a tool`);
  return toolAdapter(
    tool,
    fieldsIn(call.args),
    requestOf({ method: "POST", url: "http://localhost", headers: {} }),
  );
}

/** A world with no journal: a transaction that is not rolled back simply stays in its state. */
export class Rehearsal {
  readonly catalog: Catalog;
  private readonly state: State;
  private moment: TransactionStart;

  /** Throws a `SpecError` for a seed that cannot be planted. */
  constructor(seed: Fields) {
    const redactor = new Redactor();
    const { entry, catalog } = seedWorld({ seed, faults: [] }, { chanceSeed: "0", redactor });
    this.moment = { seq: 1, now: entry.at, wall: entry.wall, chanceSeed: entry.chanceSeed, redactor };
    this.catalog = catalog;
    this.state = State.of([entry]);
  }

  /** Gives why the turn could not be played, if it could not. */
  play(turn: Fields): string | undefined {
    try {
      if (!turn.event) this.catalog.fakes.get(String(turn.via))?.play?.(this.begin("person"), turn, "evt");
      return undefined;
    } catch (error) {
      if (error instanceof Refusal || error instanceof SpecError) return error.message;
      throw error;
    }
  }

  /** Gives the effects that the call has or, unless it `lands`, would have had. */
  async perform(service: string, call: Call, lands: boolean, tool?: Tool): Promise<Performed> {
    const { catalog } = this;
    const tx = this.begin("agent");
    const fake = catalog.fakes.get(service) as Fake;
    if (call.type === "http") await fake.load?.();
    const before = tx.savepoint();
    const entrance = entranceOf(call, tool);
    const idempotencyKey = entrance.idempotencyKey(fake);
    const door = new CallPipeline(tx, {
      catalog,
      caller: {},
      auth: "any",
      keysEverywhere: false,
      service,
      pastPauses: [],
      idempotencyKey,
    });
    const outcome: Partial<Performed> = {};
    try {
      outcome.answer = toolAnswer(jsonIn(String((entrance.answer(fake, door) as Reply).body))).answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      Object.assign(outcome, {
        refusal: error.message,
        isUnsupported: error.failure.reason === "unsupported",
      });
    }
    const { calls } = door.finish();
    for (const job of tx.deferredSince(before)) if (!job.job?.background) runDeferred(tx, catalog, job);
    const effects = tx.effectsSince(before);
    if (!lands) tx.rollback(before);
    return { refusal: calls.find(({ error }) => error)?.error, ...outcome, calls, effects };
  }

  private begin(by: Actor): Transaction {
    const { seq, now } = this.moment;
    this.moment = { ...this.moment, seq: seq + 1, now: now + 1000 };
    return new Transaction(this.state, by, this.moment);
  }
}
