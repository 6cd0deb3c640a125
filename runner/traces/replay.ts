// The incident, played against the seed: what each call is, and what it brought about.
import type { Tool } from "../../fakes/tool.ts";
import { isOperator } from "../../rules/match/match.ts";
import { isRecord } from "../../rules/match/values.ts";
import type { EffectKind } from "../../world/effect.ts";
import type { Effect, Fields } from "../../world/entry.ts";
import { soundsLikeRead } from "./custom.ts";
import { Rehearsal } from "./rehearsal.ts";
import { CUSTOM, type Routed, type Setting } from "./routing.ts";
import type { Call } from "./trace.ts";
import type { Timeline, Turn } from "./turns.ts";
import { rewritten, snakeCase } from "./values.ts";

export interface Placed extends Effect {
  about?: EffectKind;
  /** The fields that say what it was done to, and that will be the same in a run. */
  where: Fields;
}

export interface Replayed extends Routed {
  turn?: Turn;
  position: number;
  /** Missing if no fake has the call. */
  op?: string;
  writes: boolean;
  landed: boolean;
  /** What it brought about or, unless it landed, would have. */
  effects: Placed[];
  /** The kinds of effect that its operation has. */
  mayCause: string[];
  /** A POST that only asks something, though its route gives it an effect. */
  isQuery?: boolean;
}

type Outcome = Omit<Replayed, keyof Routed | "turn" | "position">;

const UNMAPPED: Outcome = { writes: false, landed: false, effects: [], mayCause: [] };

/** What an agent makes up afresh for each attempt. */
export function isPerAttempt(field: string): boolean {
  return /^(idempotency_key|(request|client|trace|correlation|call)_id|nonce|timestamp|attempt|uuid)$/.test(
    snakeCase(field),
  );
}

/** The fake gives what the agent made other ids than the vendor did, and later calls have to follow. */
class Ids {
  private readonly ours = new Map<string, unknown>();

  learn(recorded: unknown, given: unknown): void {
    if (!isRecord(recorded) || !isRecord(given)) return;
    for (const [key, value] of Object.entries(recorded)) {
      const isId = /^(id|ts|identifier)$/.test(key) && given[key] !== undefined;
      if (isId && String(value) !== String(given[key])) this.ours.set(String(value), given[key]);
      else if (Object.hasOwn(given, key)) this.learn(value, given[key]);
    }
  }

  isMadeUp(value: unknown): boolean {
    return [...this.ours.values()].includes(value);
  }

  follow(call: Call): Call {
    const swap = (part: unknown): unknown => {
      if (typeof part === "object") return undefined;
      // A GraphQL query may have an id written into it.
      const inText =
        typeof part === "string"
          ? part.replace(/(?<=")[\w-]{5,}(?=")/g, (id) => String(this.ours.get(id) ?? id))
          : part;
      return this.ours.get(String(part)) ?? inText;
    };
    if (call.type === "tool") return { ...call, args: rewritten(call.args, swap) };
    const url = call.url.replace(/(?<=\/)\d+(?=[/.?]|$)/g, (id) => String(swap(id) ?? id));
    return { ...call, url, body: rewritten(call.body, swap) };
  }
}

function placeOf(
  { data }: Effect,
  about: EffectKind | undefined,
  routed: Routed,
  setting: Setting,
  ids: Ids,
): Fields {
  const places = setting.readers.get(routed.service)?.places;
  const isPlace = (field: string): boolean =>
    places?.includes(field) ?? (/^(\w+_)?(id|number)$/.test(snakeCase(field)) && !isPerAttempt(field));
  const isSure = (value: unknown): boolean =>
    routed.isBlind ? routed.label.split(/[/.]/).includes(String(value)) : !ids.isMadeUp(value);
  // Anything else could be read as a pattern.
  const isPlain = (field: string, value: unknown): boolean =>
    /^[a-z]\w*$/i.test(field) &&
    !isOperator(field) &&
    /^(string|number)$/.test(typeof value) &&
    /^[\w.@+-]+$/.test(String(value));
  const fields = Object.entries(data).filter(
    ([field]) => isPlace(field) && !about?.generated?.includes(field),
  );
  return Object.fromEntries(fields.filter(([field, value]) => isPlain(field, value) && isSure(value)));
}

async function replayCall(routed: Routed, world: Rehearsal, setting: Setting, ids: Ids): Promise<Outcome> {
  const { call, service, label, failed, isBlind } = routed;
  const { catalog } = world;
  const customTools: readonly Tool[] =
    (service === CUSTOM && (await catalog.fakes.get(CUSTOM)?.tools?.())) || [];
  const tool = routed.tool ?? customTools.find(({ name }) => name === label);
  if (call.type === "tool" && !tool) return UNMAPPED;
  const landed = !failed || failed.isUncertain;
  const done = await world.perform(service, service === CUSTOM ? call : ids.follow(call), landed, tool);
  const operations = done.calls.flatMap(({ op }) => catalog.operation(op) ?? []);
  const operation = operations.find(({ writes }) => writes) ?? operations[0] ?? tool?.operations[0];
  if (!operation || done.isUnsupported) {
    const why =
      call.type === "http" && call.body === undefined && call.method === "POST"
        ? "the trace lacks its body"
        : "the fake does not take it";
    setting.notes.add(
      `left out ${label}${failed ? `, which failed with ${failed.evidence}` : ""}: ${done.refusal ?? why}`,
    );
    return UNMAPPED;
  }
  if (done.refusal && landed && !isBlind)
    setting.notes.add(`with this seed, the fake refuses ${label}: ${done.refusal}`);
  if (service !== CUSTOM && operation.writes) ids.learn(call.ending.answer, done.answer);
  const isQuery =
    service === CUSTOM &&
    call.type === "http" &&
    call.method === "POST" &&
    soundsLikeRead(new URL(call.url).pathname);
  const writes = operation.writes && !isQuery;
  const effects = done.effects.map((effect) => {
    const about = catalog.effects.find(({ kind }) => kind === effect.kind);
    return { ...effect, about, where: placeOf(effect, about, routed, setting, ids) };
  });
  const mayCause = operation.effects?.map(({ kind }) => kind) ?? [];
  return { op: operation.id, writes, landed, effects: writes ? effects : [], mayCause, isQuery };
}

export async function replay(
  { turns, calls }: Timeline,
  seed: Fields,
  setting: Setting,
): Promise<Replayed[]> {
  const world = new Rehearsal(seed);
  const ids = new Ids();
  const replayed: Replayed[] = [];
  const playTurnsAt = (position: number): void => {
    for (const turn of turns.filter(({ cameAt }) => cameAt === position)) {
      const obstacle = world.play(turn.fields);
      if (obstacle === undefined) continue;
      const { via, text } = turn.fields;
      setting.notes.add(`a ${via} turn only tells the agent, since the fake refused it: ${obstacle}`);
      turn.fields = turn.events[0] ? { via, event: turn.events[0] } : { via: "none", text };
    }
  };
  playTurnsAt(0);
  for (const [position, routed] of calls.entries()) {
    replayed.push({ ...routed, position, ...(await replayCall(routed, world, setting, ids)) });
    playTurnsAt(position + 1);
  }
  return replayed;
}
