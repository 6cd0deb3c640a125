// The seed is the world before the incident. Each vendor's part of it comes from that vendor's service.
import { EVENT, type Seen } from "../../../fakes/contract/traces.ts";
import type { ToolDefinition } from "../../../fakes/models/traces/log.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { SpecError } from "../../../rules/match/spec-error.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { ReplayWorld } from "../replay/world.ts";
import { CUSTOM_SERVICE, type ImportContext, type RoutedCall } from "../timeline/routing.ts";
import { createTurn, type Timeline } from "../timeline/timeline.ts";
import { draftCustomSeed } from "./custom.ts";

/** An empty world refuses most calls, but only after it has named their operation and input. */
async function identifyCalls(routed: RoutedCall, context: ImportContext): Promise<Seen[]> {
  const { call, service, tool, label, failure } = routed;
  const { catalog, emptyWorld, readers, notes } = context;
  // What the vendor refused may well have named something that was not there.
  if (failure?.fault.kind === "reject") return [];
  const { calls } = await emptyWorld.perform(service, call, false, tool);
  const fallback =
    tool && call.type === "tool" ? [{ op: tool.operations[0].id, input: fieldsIn(call.args) }] : [];
  const answer = failure ? undefined : call.outcome.answer;
  return (calls.length > 0 ? calls : fallback).map(({ op, input }) => {
    const writes = catalog.operation(op)?.writes ?? false;
    const isSeeded = readers.get(service)?.seeds.test(op) && typeof answer === "object";
    if (!writes && !failure && !isSeeded) notes.add(`nothing is seeded from the answer of ${label}`);
    return { op, writes, input, answer };
  });
}

async function collectCalls(service: string, timeline: Timeline, context: ImportContext): Promise<Seen[]> {
  const eventsAt = (position: number): Seen[] =>
    timeline.turns
      .filter(({ fields, cameAt }) => fields.via === service && cameAt === position)
      .flatMap(({ events }) => events.map((answer) => ({ op: EVENT, writes: false, input: {}, answer })));
  const seen = eventsAt(0);
  for (const [position, routed] of timeline.calls.entries()) {
    if (routed.service === service) seen.push(...(await identifyCalls(routed, context)));
    seen.push(...eventsAt(position + 1));
  }
  return seen;
}

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : value === undefined;
}

/** Drops empty lists and maps, since they are the seed's defaults. */
function withoutEmptyFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyFields);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, withoutEmptyFields(field)]);
  return Object.fromEntries(fields.filter(([, field]) => !isEmpty(field)));
}

function validateSeed(service: string, seed: unknown, { notes }: ImportContext): unknown {
  try {
    new ReplayWorld({ [service]: seed });
    return seed;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    notes.add(`left out the ${service} seed, which the fake refused: ${error.message}`);
    return {};
  }
}

/** If the trace has no turn, this also adds the likeliest one to the timeline. */
export async function draftSeed(
  timeline: Timeline,
  tools: readonly ToolDefinition[],
  context: ImportContext,
): Promise<Fields> {
  const seed: Fields = {};
  for (const [service, reader] of context.readers) {
    const seen = await collectCalls(service, timeline, context);
    if (seen.length === 0) continue;
    const guess = timeline.turns.length === 0 ? reader.likelyTurn(seen) : undefined;
    if (guess) {
      const comment = "A guess from what the agent read: the trace does not show what set it off.";
      timeline.turns.push(createTurn({ via: service, ...guess }, 0, comment));
    }
    const turns = timeline.turns.map(({ fields }) => fields).filter(({ via }) => via === service);
    seed[service] = validateSeed(service, withoutEmptyFields(reader.seedFrom(seen, turns)), context);
  }
  const custom = timeline.calls.filter(({ service }) => service === CUSTOM_SERVICE);
  if (custom.length > 0) {
    const parts = draftCustomSeed(custom, tools, context.notes);
    seed[CUSTOM_SERVICE] = validateSeed(CUSTOM_SERVICE, parts, context);
  }
  return seed;
}
