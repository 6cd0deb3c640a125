import { z } from "zod";
import type { Chance } from "../../world/chance.ts";
import type { Failure } from "../../world/failure.ts";
import type { Fields, Landing } from "../../world/journal/entry.ts";
import type { DeliveryFaultEffect } from "../../world/outbox.ts";
import type { Conditions } from "../../world/transaction.ts";
import { duration } from "../match/schemas.ts";
import type { Names } from "../names.ts";
import type { Awaited } from "./pauses/hold.ts";

export interface Hold {
  until?: Awaited;
  agents?: number;
  timeoutMs: number;
}

export type Pause = { hold: Hold } | { deed: { op: string; input: Fields } };

/** What a fault does to one request. The gateway performs it. */
export interface Plan {
  lands: Landing;
  /** What happens first. The request is then run again, and other faults may fire on it. */
  pause?: Pause;
  /** For a late landing. Without it: just before that agent's next write, or at the turn's end. */
  landsAfterMs?: number;
  /** Between the transaction and whatever the client sees. */
  waitMs?: number;
  /** Sent in place of the real reply, in the vendor's shape. */
  failure?: Failure;
  /** The failure comes as a load balancer's page instead. */
  html?: boolean;
  /** What happens to the connection in place of a whole reply. */
  wire?: "close" | "reset" | "truncate";
  /** The agent is sent this signal before the connection ends, and is then started again. */
  crash?: NodeJS.Signals;
  /** What becomes of an answer that is an event stream. */
  stream?: StreamPlan;
  /** For this long, every call that the rule targets is throttled too. */
  shutForMs?: number;
}

export interface StreamPlan {
  mode: "split" | "cut" | "stall" | "garbage";
  /** How many events pass unharmed. */
  afterEvents: number;
  lineEnd: "lf" | "crlf" | "cr";
  delayMs: number;
  clean?: boolean;
}

export interface DeliveryPlan {
  copies?: number;
  concurrent?: boolean;
  delayMs?: number;
  mishap?: DeliveryFaultEffect;
}

/** What a turn's deliveries are like. A fault that needs what they lack does not fire. */
export type DeliveryTrait = "any" | "retried" | "signed" | "socket";

type Settings<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export interface CallFault<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly kind: string;
  readonly settings: Shape;
  /** The kind is about how the write lands, so `committed: false` contradicts it. */
  readonly alwaysLands?: boolean;
  /** It is worth firing on a write that the fake would refuse as things stand. */
  readonly firesOnRefusals?: boolean;
  /** It acts before the call, which any other fault may then still break. */
  readonly pauses?: boolean;
  /** It means nothing for a read. */
  readonly writesOnly?: boolean;
  /** It is picked only once an answer has turned out to be an event stream. */
  readonly onStreams?: boolean;
  /** Refuses names in its settings that cannot exist. */
  read?(settings: Settings<Shape>, names: Names): Settings<Shape>;
  plan(settings: Settings<Shape>, chance: Chance): Plan;
}

export interface DeliveryFault<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly kind: string;
  readonly settings: Shape;
  readonly needs?: DeliveryTrait;
  /** The right response is to make no call, so a run with none can still pass. */
  readonly expectsNoCalls?: boolean;
  /** The agent never receives the attempt that the fault fires on. */
  readonly neverArrives?: boolean;
  deliver(settings: Settings<Shape>): DeliveryPlan;
}

/** A state of affairs and not an event: always on and optional unless its rule says otherwise. */
export interface StandingFault<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly kind: string;
  readonly settings: Shape;
  readonly imposes: keyof Conditions;
  /** Finishes the sentence "it touches only…". */
  readonly touches: string;
  value(settings: Settings<Shape>): number;
}

export function standingFault<Shape extends z.ZodRawShape>(fault: StandingFault<Shape>): StandingFault {
  return fault as unknown as StandingFault;
}

export function callFault<Shape extends z.ZodRawShape>(fault: CallFault<Shape>): CallFault {
  return fault as unknown as CallFault;
}

export function deliveryFault<Shape extends z.ZodRawShape>(fault: DeliveryFault<Shape>): DeliveryFault {
  return fault as unknown as DeliveryFault;
}

/** Shared by the faults that answer with an error. */
export const errorSettings = {
  status: z.int().min(400).max(599).optional(),
  message: z.string().optional(),
  delayMs: duration.optional(),
  drop: z.boolean().optional(),
};

/** The error after `delayMs`; with `drop`, a closed connection in its place. */
export function errorPlan(lands: Landing, failure: Failure, settings: Settings<typeof errorSettings>): Plan {
  const { status = failure.status, message = failure.message, delayMs, drop } = settings;
  return {
    lands,
    waitMs: delayMs,
    ...(drop ? { wire: "close" } : { failure: { ...failure, status, message } }),
  };
}
