import type { Actor, Call, Caller, Effect, Entry, Forwarded, Notice, Outcome, Prompt } from "./entry.ts";

interface Origin extends Caller {
  /** The journal entry. A request's calls and effects share it. */
  seq: number;
  at: string;
}

export interface CallRecord extends Origin, Call {
  status?: number;
  /** What the client saw, when a fault fired. */
  saw?: string;
}

export interface EffectRecord extends Origin, Effect {
  /** The request that caused it, when that came earlier: the write landed late. */
  of?: number;
}

/** One delivery of a turn to an agent. */
export interface DeliveryRecord extends Origin, Prompt, Outcome {}

function originOf(entry: Entry): Origin {
  const { seq, agent, turn, delivery } = entry;
  return { seq, at: new Date(entry.at).toISOString(), agent, turn, ...(delivery ? { delivery } : {}) };
}

/** A call to an upstream, whose own entry was written before anyone knew how it would go. */
function asAnswered(call: Call, forwarded: Forwarded | undefined): Call & { status?: number } {
  if (!forwarded) return call;
  const { status, error, unreached, fault } = forwarded;
  return {
    ...call,
    ...(call.ok && { ok: status !== undefined && status < 400 }),
    ...(call.ok && status !== undefined && { status }),
    ...(error && { error }),
    ...(unreached && call.landed && { landed: false }),
    ...(fault && { fault }),
  };
}

export function callsOf(entries: readonly Entry[], by: Actor = "agent"): CallRecord[] {
  const seen = new Map(
    entries.flatMap((entry) => (entry.type === "seen" ? [[entry.of, entry] as const] : [])),
  );
  // A request that was sent twice is answered from the first time.
  const forwarded = new Map(
    entries
      .flatMap((entry) =>
        entry.type === "late" && entry.forwarded ? [[entry.of, entry.forwarded] as const] : [],
      )
      .reverse(),
  );
  return entries.flatMap((entry) => {
    if (entry.by !== by) return [];
    const status = entry.type === "request" ? entry.status : undefined;
    const sight = seen.get(entry.seq);
    return (entry.calls ?? [])
      .map((call) => asAnswered(call, forwarded.get(entry.seq)))
      .map((call) => ({
        ...originOf(entry),
        ...call,
        ...(status === undefined ? {} : { status }),
        ...(sight ? { saw: sight.saw, ok: call.ok && !sight.gaveUp } : {}),
      }));
  });
}

export function effectsOf(entries: readonly Entry[], by: Actor = "agent"): EffectRecord[] {
  return entries.flatMap((entry) => {
    if (entry.by !== by) return [];
    const cause = entry.type === "late" ? { of: entry.of } : {};
    return (entry.effects ?? []).map((effect) => ({ ...originOf(entry), ...effect, ...cause }));
  });
}

export function deliveriesOf(entries: readonly Entry[]): DeliveryRecord[] {
  const prompts = new Map<number | undefined, Prompt>();
  return entries.flatMap((entry) => {
    if (entry.type === "turn" && entry.prompt) prompts.set(entry.turn, entry.prompt);
    // A service can fail, or be sent an event, where no person has said anything.
    const prompt = prompts.get(entry.turn) ?? { via: "none", text: "", event: {} };
    return entry.type === "delivery" ? [{ ...originOf(entry), ...prompt, ...entry.outcome }] : [];
  });
}

/** Each distinct message of one kind, in the order in which they first came. */
export function noticesOf(entries: readonly Entry[], kind: Notice["kind"]): string[] {
  const notices = entries.flatMap((entry) => entry.notices ?? []);
  return [...new Set(notices.filter((notice) => notice.kind === kind).map((notice) => notice.message))];
}
