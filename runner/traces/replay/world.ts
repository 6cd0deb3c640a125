// A trace's calls go through the gateway's own pipeline here, which tells their operations and effects.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Fake } from "../../../fakes/contract/fake.ts";
import type { Reply, Request } from "../../../fakes/contract/http.ts";
import type { Tool } from "../../../fakes/contract/tool.ts";
import { tryParseJson, unwrapToolResult } from "../../../fakes/models/traces/values.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { httpAdapter, type ProtocolAdapter } from "../../../gateway/calls/dispatch.ts";
import { runDeferred } from "../../../gateway/calls/late-writes.ts";
import { CallPipeline } from "../../../gateway/calls/pipeline.ts";
import { toolAdapter } from "../../../gateway/mcp/adapter.ts";
import { seedWorld } from "../../../gateway/session/setup.ts";
import { SpecError } from "../../../rules/match/spec-error.ts";
import { Refusal } from "../../../world/failure.ts";
import type { Actor, Effect, Fields, Call as JournalCall } from "../../../world/journal/entry.ts";
import { Redactor } from "../../../world/redaction/redactor.ts";
import { State } from "../../../world/state/state.ts";
import { Transaction, type TransactionStart } from "../../../world/transaction.ts";
import type { Call, HttpCall } from "../trace.ts";

export interface ReplayResult {
  calls: JournalCall[];
  effects: Effect[];
  answer?: unknown;
  /** The reason, if the fake refused the call. */
  refusal?: string;
  isUnsupported: boolean;
}

function toRequest({ method, url, headers, body }: Omit<HttpCall, "type" | "outcome">): Request {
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

function createAdapter(call: Call, tool: Tool | undefined): ProtocolAdapter {
  if (call.type === "http") return httpAdapter(toRequest(call));
  if (!tool) throw new Error(`${call.name} was not bound to a tool`);
  const request = toRequest({ method: "POST", url: "http://localhost", headers: {} });
  return toolAdapter(tool, fieldsIn(call.args), request);
}

/** This world has no journal: a transaction that is not rolled back simply stays in its state. */
export class ReplayWorld {
  readonly catalog: Catalog;
  private readonly state: State;
  private start: TransactionStart;

  /** Throws a `SpecError` for a seed that the fakes refuse. */
  constructor(seed: Fields) {
    const redactor = new Redactor();
    const { entry, catalog } = seedWorld({ seed, faults: [] }, { chanceSeed: "0", redactor });
    this.start = { seq: 1, now: entry.at, wall: entry.wall, chanceSeed: entry.chanceSeed, redactor };
    this.catalog = catalog;
    this.state = State.of([entry]);
  }

  /** Plays a person's turn, and gives the reason if the fake refuses it. */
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
  async perform(service: string, call: Call, lands: boolean, tool?: Tool): Promise<ReplayResult> {
    const { catalog } = this;
    const tx = this.begin("agent");
    const fake = catalog.fakes.get(service) as Fake;
    if (call.type === "http") await fake.load?.();
    const before = tx.savepoint();
    const adapter = createAdapter(call, tool);
    const pipeline = new CallPipeline(tx, {
      catalog,
      caller: {},
      auth: "any",
      keysEverywhere: false,
      service,
      pastPauses: [],
      idempotencyKey: adapter.idempotencyKey(fake),
    });
    let answer: unknown;
    let thrown: Refusal | undefined;
    try {
      answer = unwrapToolResult(tryParseJson(String((adapter.answer(fake, pipeline) as Reply).body))).answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      thrown = error;
    }
    const { calls } = pipeline.finish();
    for (const job of tx.deferredSince(before)) if (!job.job?.background) runDeferred(tx, catalog, job);
    const effects = tx.effectsSince(before);
    if (!lands) tx.rollback(before);
    const refusal = thrown?.message ?? calls.find(({ error }) => error)?.error;
    return { calls, effects, answer, refusal, isUnsupported: thrown?.failure.reason === "unsupported" };
  }

  private begin(by: Actor): Transaction {
    const { seq, now } = this.start;
    this.start = { ...this.start, seq: seq + 1, now: now + 1000 };
    return new Transaction(this.state, by, this.start);
  }
}
