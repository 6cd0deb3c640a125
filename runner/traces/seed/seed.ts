// The world before the incident. Each vendor's part comes from its own service.

import { EVENT, type Seen } from "../../../fakes/contract/traces.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { SpecError } from "../../../rules/match/spec-error.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { customSeed } from "./custom.ts";
import { Rehearsal } from "../replay/world.ts";
import { CUSTOM, type Routed, type Setting } from "../timeline/routing.ts";
import type { ToolDefinition } from "../trace.ts";
import type { Timeline } from "../timeline/timeline.ts";

/** An empty world refuses most calls, but only after it has named their operation and input. */
async function identify(routed: Routed, empty: Rehearsal, { readers, notes }: Setting): Promise<Seen[]> {
  const { call, service, tool, label, failed } = routed;
  const { calls } = await empty.perform(service, call, false, tool);
  const fallback =
    tool && call.type === "tool" ? [{ op: tool.operations[0].id, input: fieldsIn(call.args) }] : [];
  const answer = failed ? undefined : call.ending.answer;
  // What the vendor refused may well have named something that was not there.
  if (failed?.fault.kind === "reject") return [];
  return (calls.length > 0 ? calls : fallback).map(({ op, input }) => {
    const writes = empty.catalog.operation(op)?.writes ?? false;
    const isSeeded = readers.get(service)?.seeds.test(op) && typeof answer === "object";
    if (!writes && !failed && !isSeeded) notes.add(`nothing is seeded from the answer of ${label}`);
    return { op, writes, input, answer };
  });
}

async function seenBy(
  service: string,
  { turns, calls }: Timeline,
  empty: Rehearsal,
  setting: Setting,
): Promise<Seen[]> {
  const eventsAt = (position: number): Seen[] =>
    turns
      .filter(({ fields, cameAt }) => fields.via === service && cameAt === position)
      .flatMap(({ events }) => events.map((answer) => ({ op: EVENT, writes: false, input: {}, answer })));
  const seen = eventsAt(0);
  for (const [position, routed] of calls.entries()) {
    if (routed.service === service) seen.push(...(await identify(routed, empty, setting)));
    seen.push(...eventsAt(position + 1));
  }
  return seen;
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0)
  );
}

/** Without the lists and maps that have nothing in them, which the seed would take for granted. */
function tidy(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(tidy);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, tidy(field)]);
  return Object.fromEntries(fields.filter(([, field]) => !isEmpty(field)));
}

function plantable(service: string, seed: unknown, { notes }: Setting): unknown {
  try {
    new Rehearsal({ [service]: seed });
    return seed;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    notes.add(`left out the ${service} seed, which the fake refused: ${error.message}`);
    return {};
  }
}

/** If the trace has no turn, this also gives the timeline its likeliest. */
export async function seedOf(
  timeline: Timeline,
  tools: readonly ToolDefinition[],
  empty: Rehearsal,
  setting: Setting,
): Promise<Fields> {
  const seed: Fields = {};
  for (const [service, reader] of setting.readers) {
    const seen = await seenBy(service, timeline, empty, setting);
    if (seen.length === 0) continue;
    const guess = timeline.turns.length === 0 ? reader.likelyTurn(seen) : undefined;
    if (guess) {
      const remark = "A guess from what the agent read: the trace does not show what set it off.";
      timeline.turns.push({
        fields: { via: service, ...guess },
        events: [],
        deliveries: new Map(),
        cameAt: 0,
        remark,
      });
    }
    const turns = timeline.turns.map(({ fields }) => fields).filter(({ via }) => via === service);
    seed[service] = plantable(service, tidy(reader.seedFrom(seen, turns)), setting);
  }
  const custom = timeline.calls.filter(({ service }) => service === CUSTOM);
  if (custom.length > 0) {
    const parts = Object.entries(customSeed(custom, tools, setting.notes)).filter(
      ([, part]) => !isEmpty(part),
    );
    seed[CUSTOM] = plantable(CUSTOM, Object.fromEntries(parts), setting);
  }
  return seed;
}
