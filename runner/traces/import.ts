// From a trace file to a scenario's text.

import type { TraceReader } from "../../fakes/contract/traces.ts";
import { services } from "../../fakes/registry.ts";
import { UsageError } from "../scenario/input.ts";
import { readScenario } from "../scenario/scenario.ts";
import { parseYaml } from "../scenario/yaml-input.ts";
import { startersFor } from "./write/assertions.ts";
import { readDocuments, Unreadable } from "./read/documents.ts";
import { faultsFor } from "./write/faults.ts";
import { formats } from "./read/formats.ts";
import { knownTools, withPlainName } from "./timeline/known-tools.ts";
import { unwrapMcp } from "./read/mcp-requests.ts";
import { type Draft, oneLine, pageOf } from "./write/yaml.ts";
import { Rehearsal } from "./replay/world.ts";
import { writesIn } from "./replay/repeats.ts";
import { replay } from "./replay/replay.ts";
import { scrub } from "./scrub/scrub.ts";
import { seedOf } from "./seed/seed.ts";
import { Notes, type Trace } from "./trace.ts";
import { copiesOf, describeTurn, timelineOf } from "./timeline/timeline.ts";

const MAX_STEPS = 5000;
const MAX_NOTES = 40;

export interface Imported extends Draft {
  yaml: string;
}

function readTrace(file: string, notes: Notes): Trace & { format: string } {
  try {
    const documents = readDocuments(file);
    for (const format of formats) {
      const trace = format.read(documents, notes);
      if (trace) return { ...trace, format: format.name };
    }
    throw new Unreadable("its JSON has no spans, tool calls or HTTP entries");
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const tried = formats.map(({ name }) => name).join(", ");
    throw new UsageError(`${file}: cannot read this as a trace: ${error.message}.\nFormats tried: ${tried}.`);
  }
}

async function traceReaders(): Promise<Map<string, TraceReader>> {
  const readers = new Map<string, TraceReader>();
  for (const { name, traceReader } of services) if (traceReader) readers.set(name, await traceReader());
  return readers;
}

async function draftFrom(
  trace: Trace,
  notes: Notes,
): Promise<Omit<Draft, "format" | "isRedacted" | "notes"> | undefined> {
  const steps = trace.steps.map((step) => (step.type === "tool" ? withPlainName(step) : step));
  const empty = new Rehearsal({});
  const toolCalls = steps.filter((step) => step.type === "tool");
  const tools = await knownTools(toolCalls, empty.catalog, notes);
  const setting = { catalog: empty.catalog, readers: await traceReaders(), tools, notes };
  const uncalled = trace.tools.filter(({ name }) => !toolCalls.some((call) => name.endsWith(call.name)));
  if (uncalled.length > 0)
    notes.add(`left out the tools that were never called: ${uncalled.map(({ name }) => name).join(", ")}`);

  const timeline = timelineOf(steps, setting);
  const seed = await seedOf(timeline, trace.tools, empty, setting);
  const calls = await replay(timeline, seed, setting);
  if (!calls.some(({ op }) => op)) return undefined;
  if (timeline.turns.length === 0)
    notes.add("the trace does not show what set the agent off, so add `turns`");
  const writes = writesIn(calls);
  const faults = faultsFor(calls, writes);
  const starters = startersFor(calls, writes);
  if (!starters.doubled) {
    notes.add(
      "found no doubled write, so the agent that made this trace may pass until you fill in the TODO",
    );
  } else if (faults.length === 0 && timeline.turns.every((turn) => copiesOf(turn) === 1)) {
    notes.add(
      "nothing in the trace explains the doubled write: if the turn came twice, give it `deliver: 2`",
    );
  }
  const turns = timeline.turns.map((turn) =>
    describeTurn(turn, writes.find(({ by }) => by.turn === turn)?.by.position),
  );
  return { seed, turns, faults, ...starters };
}

/** Gives what loading it warns of. */
async function check(yaml: string, file: string): Promise<string[]> {
  try {
    const { inputs, warnings } = parseYaml(yaml, "scenario");
    const loaded = await Promise.all(inputs.map((input) => readScenario(input, { file, warnings })));
    return loaded.flatMap(({ source }) => source.warnings);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      `${file}: the scenario made from this trace does not load, so none is written:`,
      ...error.problems,
    );
  }
}

function shortened(lines: readonly string[]): string[] {
  const more = lines.length > MAX_NOTES ? [`and ${lines.length - MAX_NOTES} more like these`] : [];
  return [...lines.slice(0, MAX_NOTES), ...more];
}

/** Throws a `UsageError` that says why, if the file gives no scenario that loads. */
export async function importTrace(file: string, { redact }: { redact: boolean }): Promise<Imported> {
  const notes = new Notes();
  const { format, ...read } = readTrace(file, notes);
  if (read.steps.length > MAX_STEPS)
    throw new UsageError(
      `${file}: this has more than the limit of ${MAX_STEPS} calls and messages. Export only the incident.`,
    );
  const steps = read.steps.flatMap((step) => (step.type === "http" ? unwrapMcp(step, notes) : step));
  const trace = await scrub({ ...read, steps }, redact);
  const made = await draftFrom(trace, notes);
  const lines = shortened(notes.lines).map((note) => oneLine(trace.scrubText(note)));
  if (!made) {
    const reasons = lines.map((line) => `  ${line}`);
    throw new UsageError(
      `${file}: this is ${format}, but it has no call that a scenario could hold.`,
      ...reasons,
    );
  }
  const draft = { ...made, format, isRedacted: redact, notes: lines };
  const yaml = pageOf(draft);
  return { ...draft, yaml, notes: [...lines, ...(await check(yaml, file))] };
}
