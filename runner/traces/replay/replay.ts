// The incident, played against the seed: what each call is, and what it brought about.
import { isOperator } from "../../../rules/match/match.ts";
import type { EffectKind } from "../../../world/effect.ts";
import type { Effect, Fields } from "../../../world/journal/entry.ts";
import { DROPPED } from "../scrub/credentials.ts";
import { soundsLikeRead } from "../seed/custom.ts";
import { Ids } from "./id-map.ts";
import { Rehearsal } from "./world.ts";
import { CUSTOM, type Routed, type Setting } from "../timeline/routing.ts";
import type { Timeline, Turn } from "../timeline/timeline.ts";
import { snakeCase } from "../../../fakes/models/traces/values.ts";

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

/** Anything else could be read as a pattern, or will not be the same in a run. */
function isPlainField([field, value]: [string, unknown]): boolean {
  if (typeof value !== "string" && typeof value !== "number") return false;
  return (
    /^[a-z]\w*$/i.test(field) && !isOperator(field) && /^[\w.@+-]+$/.test(String(value)) && value !== DROPPED
  );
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
  const fields = Object.entries(data)
    .filter(isPlainField)
    .filter(([field, value]) => isPlace(field) && !about?.generated?.includes(field) && isSure(value));
  return Object.fromEntries(fields);
}

function whyUnmapped({ call, label, failed }: Routed, refusal: string | undefined): string {
  const lacksBody = call.type === "http" && call.method === "POST" && call.body === undefined;
  const reason = refusal ?? (lacksBody ? "the trace lacks its body" : "the fake does not take it");
  return failed
    ? `left out ${label}, which failed with ${failed.evidence}: ${reason}`
    : `left out ${label}: ${reason}`;
}

function onlyAsks({ call, service }: Routed): boolean {
  if (service !== CUSTOM || call.type !== "http") return false;
  return call.method === "POST" && soundsLikeRead(new URL(call.url).pathname);
}

async function replayCall(routed: Routed, world: Rehearsal, setting: Setting, ids: Ids): Promise<Outcome> {
  const { call, service, label, failed, isBlind } = routed;
  const { catalog } = world;
  const customTools = service === CUSTOM ? await catalog.fakes.get(CUSTOM)?.tools?.() : [];
  const tool = routed.tool ?? customTools?.find(({ name }) => name === label);
  if (call.type === "tool" && !tool) return UNMAPPED;
  const landed = !failed || failed.isUncertain;
  const done = await world.perform(service, service === CUSTOM ? call : ids.follow(call), landed, tool);
  const operations = done.calls.flatMap(({ op }) => catalog.operation(op) ?? []);
  const operation = operations.find(({ writes }) => writes) ?? operations[0] ?? tool?.operations[0];
  if (!operation || done.isUnsupported) {
    setting.notes.add(whyUnmapped(routed, done.refusal));
    return UNMAPPED;
  }
  if (done.refusal && landed && !isBlind)
    setting.notes.add(`with this seed, the fake refuses ${label}: ${done.refusal}`);
  if (service !== CUSTOM && operation.writes) ids.learn(call.ending.answer, done.answer);
  const isQuery = onlyAsks(routed);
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
