// A service implements this contract to find its vendor's events in a trace, and the records that were there before.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";

/** An event that the agent was sent is listed among the calls under this `op`, with its body as the answer. */
export const EVENT_OP = "event";

/** A call from a trace, named by its operation, with the answer that the real vendor gave. */
export interface TracedCall {
  op: string;
  writes: boolean;
  input: Fields;
  answer?: unknown;
}

export interface TracedEvent {
  /** The id is the same for each delivery of one occurrence. */
  id: string;
  /** Tells apart the several events that one occurrence may raise. */
  kind?: string;
  /** The turn that raises the event. If no turn would, this is missing and the event is sent as written. */
  turn?: Fields;
  /** The event reports the agent's own write. */
  isEcho?: boolean;
}

export interface RequestWithoutBody {
  method: string;
  path: string;
  /** The arguments of the tool that made the request, with keys in snake case. */
  args: Fields;
  /** The message text among those arguments, or a placeholder. */
  text: string;
}

export interface TraceReader {
  /** The fields of an effect that say what it was done to, such as a ticket's id. */
  readonly targetFields: readonly string[];
  /** Matches the ids of the read operations whose answers go into the seed. */
  readonly seededOperations: RegExp;
  /** Parses a request to the agent, and gives nothing if it is not one of the vendor's events. */
  parseEvent(body: Fields, headers: Readonly<Record<string, string>>): TracedEvent | undefined;
  /** Guesses the turn that the calls answer, for a trace that has no event and no message. */
  guessTurn(seen: readonly TracedCall[]): Fields | undefined;
  /** Builds the seed from what was there before the turns, leaving out what they and the agent wrote. */
  seedFrom(seen: readonly TracedCall[], turns: readonly Fields[]): Fields;
  /** Guesses the body of a write that was recorded without one. */
  guessBody(request: RequestWithoutBody): Fields | undefined;
}

/** Makes a field optional, and takes a value that is not as expected for a missing one. */
export function maybe<Output>(schema: z.ZodType<Output>): z.ZodType<Output | undefined> {
  return schema.optional().catch(undefined);
}

export const maybeText = maybe(z.string().min(1));

export function recordsIn(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(recordsIn);
  return isRecord(value) ? [value, ...Object.values(value).flatMap(recordsIn)] : [];
}

/** Finds records of one shape at any depth, since REST, GraphQL and MCP each wrap them differently. */
export function findRecords<Output>(schema: z.ZodType<Output>, value: unknown): Output[] {
  return recordsIn(value).flatMap((record) => schema.safeParse(record).data ?? []);
}

/** Merges rows by key. A field's first value is kept, because it is the nearest to the state before the incident. */
export class FirstSeenRows<Row extends object> extends Map<string, Row> {
  add(key: string | number, row: Row): void {
    const known = Object.entries(this.get(String(key)) ?? {}).filter(([, field]) => field !== undefined);
    this.set(String(key), { ...row, ...Object.fromEntries(known) });
  }

  get rows(): Row[] {
    return [...this.values()];
  }
}

const TEXT_FIELDS = ["body", "html_body", "text", "markdown_text", "title"];
/** A shorter text could be the start of anyone's message. */
const MIN_PREFIX_LENGTH = 12;

/** Keeps only letters and digits, because vendors change markup and spacing. */
function normalizeText(text: string): string {
  return text.replace(/<\/?[a-z][^<>]*>|[^\p{L}\p{N}]/gu, "").toLowerCase() || text;
}

/** Remembers the texts written so far, so that one which is read back later is not put into the seed. */
export class WrittenTexts {
  private readonly texts = new Set<string>();

  add(input: Fields): void {
    for (const text of recordsIn(input).flatMap((record) => TEXT_FIELDS.map((field) => record[field])))
      if (typeof text === "string" && text !== "") this.texts.add(normalizeText(text));
  }

  has(text: string | undefined): boolean {
    if (text === undefined) return false;
    const normalized = normalizeText(text);
    // A vendor may have added a signature to the text.
    const isPrefix = (one: string): boolean => one.length >= MIN_PREFIX_LENGTH && normalized.startsWith(one);
    return this.texts.has(normalized) || [...this.texts].some(isPrefix);
  }
}
