// The contract between the gateway and a fake. Nothing in a fake does I/O or reads a clock.

import type { z } from "zod";
import type { EffectKind } from "../../world/effect.ts";
import type { Failure, Refusal } from "../../world/failure.ts";
import type { Effect, Fields, Prompt } from "../../world/journal/entry.ts";
import type { Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import type { Events } from "./events.ts";
import type { Reply, Request } from "./http.ts";
import type { Remedies } from "./remedies.ts";
import type { Tool, ToolServer } from "./tool.ts";
import type { TraceReader } from "./traces.ts";

/** The best evidence that there is for how the vendor behaves, from the strongest down. */
export type Source = "recording" | "specification" | "SDK" | "documentation" | "memory";

/** One thing that a service can be asked to do, whichever door the call came through. */
export interface Operation<Input = unknown, Output = unknown> {
  readonly id: string;
  /** A second name that faults and assertions may use. */
  readonly tool?: string;
  /** For a model that is offered it as a tool. */
  readonly description?: string;
  readonly writes: boolean;
  readonly input: z.ZodType<Input>;
  readonly effects?: readonly EffectKind[];
  /** The input fields that say what is acted on. */
  readonly target?: readonly string[];
  /** Present only where the vendor honours `Idempotency-Key`. */
  readonly idempotency?: { keepMs?: number; otherInput?: Failure };
  /** For the coverage page: where its shape comes from, and each thing that it does on weaker evidence. */
  readonly source?: Source;
  readonly unverified?: readonly string[];
  /** Its input may hold anything, so credentials in it are masked before it is journaled. */
  readonly masks?: boolean;
  /** Its answer may be an event stream. */
  readonly streams?: boolean;
  /** As `OperationInfo.incidental`. */
  readonly incidental?: boolean;
  /** For one whose effects happen outside its transaction: what they would be, so that rules can target them. */
  foresee?(input: Input): Effect[];
  /** The input as it is recorded and matched, with one spelling for things that have several names. */
  canonical?(tables: Tables, input: Input): Fields;
  /** Throws a `Refusal` to refuse. The result must be JSON. */
  run(tx: Tx, input: Input): Output;
}

/** How a fake turns one request into calls. */
export interface CallContext {
  readonly tables: Tables;
  readonly now: number;
  /** Real time, where `now` may be a scenario's clock. */
  readonly wall: number;
  /** Under `strict`, a fake takes only its dummy credentials and refuses others as its vendor does. */
  readonly auth: "any" | "strict";
  /** Whether the last call was answered from an earlier one with the same idempotency key. */
  readonly replayed: boolean;
  /**
   * Checks the input, runs the operation and applies any fault. Throws a `Refusal`. With `refusal`, the door's
   * own rules have turned the call down already, and it is only recorded.
   */
  call<Output>(operation: Operation<unknown, Output>, input: Fields, refusal?: Refusal): Output;
  /** As `Tx.noteRead`, for a record that the reply's own shape selects. */
  noteRead(record: string): void;
  /** As `Tx.pageSize`, for a list inside the last call's reply. */
  pageSize(wanted: number): number;
  warn(message: string): void;
  /** For a refusal that `answer` puts into its own reply and so does not throw. */
  note(failure: Failure): void;
}

/** A service built for one seed. */
export interface Fake {
  /** Names, or `*.domain` for all of its subdomains. */
  readonly hosts: readonly string[];
  readonly operations: readonly Operation[];
  /** Operations that only `Tx.defer` runs. Whoever defers one lists its effects among its own. */
  readonly jobs?: readonly Operation[];
  /** State paths below the service's name, and how to read each. */
  readonly state: Readonly<Record<string, (tables: Tables) => unknown>>;
  /** For a root whose records always have the same fields: those with fixed values, such as a status. */
  readonly stateShapes?: Readonly<Record<string, z.ZodType>>;
  /** Writes the seed. Throws a `SpecError` for a reference to something that is not in it. */
  plant(tx: Tx): void;
  /** Loads what is too slow to load at start. Awaited before every request. */
  load?(): Promise<void>;
  /** For the coverage page: each route, method or root field, and its operation. Asked after `load`. */
  addresses?(): { address: string; operation: { id: string } }[];
  /** What it offers at `FAULTGATE_MCP_URL`, loaded on first use. */
  tools?(): Promise<readonly Tool[]>;
  readonly toolServer?: ToolServer;
  readonly events?: Events;
  /** May throw a `Refusal`, which goes to `refuse`. */
  answer(request: Request, door: CallContext): Reply;
  /** A failure in the vendor's own shape. */
  refuse(failure: Failure, request: Request): Reply;
  /** Whether a path on the gateway's own address is this service's, though it lacks the service's prefix. */
  ownsPath?(method: string, path: string): boolean;
  /** Customers' emails and phone numbers, for `no_pii`. */
  contacts?(tables: Tables): string[];
  /** The value that records hold when a rule gives another name for it. `field` may be a state root. */
  resolve?(field: string, value: string): string;
  /** Performs a person's turn. `turn` holds `text` and the service's `turnFields`. */
  play?(tx: Tx, turn: Fields, deliveryId: string): Omit<Prompt, "via">;
}

export interface Service<Seed = unknown> {
  /** The first part of its operations, effects and state paths, and its key in `seed`. */
  readonly name: string;
  readonly seed: z.ZodType<Seed>;
  /** What its base URL ends in, after the service's name. */
  readonly basePath?: string;
  /** Dummy values for the variables that usually hold its credentials. */
  readonly credentials?: Readonly<Record<string, string>>;
  /** What a live credential looks like, and the dummy that replaces it in an agent's environment. */
  readonly liveTokens?: readonly { shape: RegExp; dummy: string }[];
  /** The keys that make a turn this service's. */
  readonly turnFields?: z.ZodRawShape;
  readonly remedies?: Remedies;
  /** What `from-trace` needs to know of the vendor, loaded on first use. */
  traceReader?(): Promise<TraceReader>;
  open(seed: Seed): Fake;
}

export function defineOperation<Input, Output>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

export function defineService<Seed>(service: Service<Seed>): Service {
  return service as Service;
}
