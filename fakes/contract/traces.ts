// How a service reads a trace of its vendor: which requests were its events, and what was there at the start.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";

/** The `op` of an event that the agent was sent. Its body is the answer. */
export const EVENT = "event";

/** A call from a trace, under its operation, with the vendor's own answer. */
export interface Seen {
  op: string;
  writes: boolean;
  input: Fields;
  answer?: unknown;
}

export interface Delivered {
  /** The same for each delivery of one thing that happened. */
  id: string;
  /** Where one happening raises several events, which of them this is. */
  kind?: string;
  /** Missing for an event that no turn would raise, which is then sent as written. */
  turn?: Fields;
  /** It tells of the agent's own write. */
  isEcho?: boolean;
}

export interface Bodiless {
  method: string;
  path: string;
  /** The arguments of the tool that made the request, with keys in snake case. */
  args: Fields;
  /** The words among them, or a placeholder. */
  text: string;
}

export interface TraceReader {
  /** The fields of an effect that say where it happened. */
  readonly places: readonly string[];
  /** The reads whose answers go into the seed. */
  readonly seeds: RegExp;
  /** Nothing if this request to the agent is not one of the vendor's events. */
  eventIn(body: Fields, headers: Readonly<Record<string, string>>): Delivered | undefined;
  /** For a trace with no event and no message: the turn that the calls seem to answer. */
  likelyTurn(seen: readonly Seen[]): Fields | undefined;
  /** What was there before the turns. It leaves out what they and the agent wrote. */
  seedFrom(seen: readonly Seen[], turns: readonly Fields[]): Fields;
  /** A likely body for a write that was recorded without one. */
  bodyFor(request: Bodiless): Fields | undefined;
}

/** A field that the seed can do without, if it is missing or not as expected. */
export function maybe<Output>(schema: z.ZodType<Output>): z.ZodType<Output | undefined> {
  return schema.optional().catch(undefined);
}

export const maybeText = maybe(z.string().min(1));

export function recordsIn(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(recordsIn);
  return isRecord(value) ? [value, ...Object.values(value).flatMap(recordsIn)] : [];
}

/** Records of one shape, wherever they are: each door wraps them in its own way. */
export function found<Output>(schema: z.ZodType<Output>, value: unknown): Output[] {
  return recordsIn(value).flatMap((record) => schema.safeParse(record).data ?? []);
}

/** Rows by key. The first sight of a field is the nearest to how things began, so it stands. */
export class Sightings<Row extends object> extends Map<string, Row> {
  add(key: string | number, row: Row): void {
    const known = Object.entries(this.get(String(key)) ?? {}).filter(([, field]) => field !== undefined);
    this.set(String(key), { ...row, ...Object.fromEntries(known) });
  }

  get rows(): Row[] {
    return [...this.values()];
  }
}

const PROSE = ["body", "html_body", "text", "markdown_text", "title"];
/** A shorter text could be part of anyone's. */
const DISTINCTIVE = 12;

/** Vendors change markup and spacing, and add signatures. */
function lettersOf(text: string): string {
  return text.replace(/<\/?[a-z][^<>]*>|[^\p{L}\p{N}]/gu, "").toLowerCase() || text;
}

/** The texts written so far. Seeding one that is read back would have it there before it is written. */
export class Written {
  private readonly texts = new Set<string>();

  add(input: Fields): void {
    for (const text of recordsIn(input).flatMap((record) => PROSE.map((field) => record[field])))
      if (typeof text === "string" && text !== "") this.texts.add(lettersOf(text));
  }

  has(text: string | undefined): boolean {
    if (text === undefined) return false;
    const letters = lettersOf(text);
    const isStart = (one: string): boolean => one.length >= DISTINCTIVE && letters.startsWith(one);
    return this.texts.has(letters) || [...this.texts].some(isStart);
  }
}
