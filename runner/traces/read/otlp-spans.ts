// OTLP's JSON encoding, and the older spellings that collectors still write.
import { z } from "zod";
import { maybeText } from "../../../fakes/contract/traces.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { Notes } from "../trace.ts";
import { anything, rewritten } from "../../../fakes/models/traces/values.ts";

export interface Span {
  id?: string;
  parentId?: string;
  name: string;
  isServer: boolean;
  /** Epoch milliseconds. */
  start: number;
  end: number;
  attributes: Map<string, unknown>;
  /** Set if it failed, to whatever it says of that. */
  error?: string;
}

const list = z.array(z.unknown()).catch([]);
const pair = z.object({ key: z.string(), value: anything });
const values = z.object({ values: list });
const anyValue = z.object({ arrayValue: values.optional(), kvlistValue: values.optional() });

function plainValue(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const { arrayValue, kvlistValue } = anyValue.safeParse(value).data ?? {};
  if (arrayValue) return arrayValue.values.map(plainValue);
  if (kvlistValue) return Object.fromEntries(attributesOf(kvlistValue.values));
  if (typeof value.intValue === "string" && Number.isSafeInteger(Number(value.intValue)))
    return Number(value.intValue);
  return value.stringValue ?? value.intValue ?? value.doubleValue ?? value.boolValue ?? value.bytesValue;
}

function attributesOf(pairs: readonly unknown[]): Map<string, unknown> {
  const parsed = pairs.flatMap((one) => pair.safeParse(one).data ?? []);
  return new Map(parsed.map(({ key, value }) => [key, plainValue(value)]));
}

// A double holds today's nanoseconds to a quarter of a microsecond, which is enough to order calls.
const time = z.union([z.string(), z.number()]).transform(Number).pipe(z.number()).catch(0);
const attributes = list.transform(attributesOf);

const span = z.object({
  traceId: maybeText,
  spanId: maybeText,
  parentSpanId: maybeText,
  name: z.string().catch(""),
  kind: anything,
  startTimeUnixNano: time,
  endTimeUnixNano: time,
  attributes,
  events: z.array(z.object({ name: maybeText, attributes })).catch([]),
  status: z.object({ code: anything, message: maybeText }).catch({ message: undefined }),
});

function errorOf({ status, attributes, events }: z.output<typeof span>): string | undefined {
  const isMarked = [2, "2", "STATUS_CODE_ERROR"].some((code) => code === status.code);
  if (!isMarked && !attributes.has("error.type")) return undefined;
  const thrown = events.findLast(({ name }) => name === "exception")?.attributes;
  const words = [
    attributes.get("error.type") ?? thrown?.get("exception.type"),
    status.message || thrown?.get("exception.message"),
  ];
  return words.filter((one) => typeof one === "string" && one !== "").join(": ");
}

function spanOf(given: z.output<typeof span>): Span {
  const within = (id: string | undefined): string | undefined =>
    id ? `${given.traceId} ${id}`.toLowerCase() : undefined;
  return {
    id: within(given.spanId),
    parentId: within(given.parentSpanId),
    name: given.name,
    isServer: given.kind === 2 || given.kind === "SPAN_KIND_SERVER",
    start: given.startTimeUnixNano / 1e6,
    end: given.endTimeUnixNano / 1e6,
    attributes: given.attributes,
    error: errorOf(given),
  };
}

function inCamelCase(document: unknown): unknown {
  const camel = (key: string): string =>
    key.replace(/_([a-z])/g, (_all, letter: string) => letter.toUpperCase());
  return isRecord(document) && document.resource_spans
    ? rewritten(document, () => undefined, camel)
    : document;
}

function under(holder: unknown, ...keys: string[]): unknown[] {
  return isRecord(holder) ? keys.flatMap((key) => list.parse(holder[key])) : [];
}

/** In the order in which they began. Nothing if no document is an export. */
export function spansIn(documents: readonly unknown[], notes: Notes): Span[] | undefined {
  const exports = documents.map((document) => under(inCamelCase(document), "resourceSpans", "batches"));
  const resources = exports.flat();
  if (resources.length === 0) return undefined;
  for (const one of exports) if (one.length === 0) notes.add("left out an entry that holds no spans");
  const given = resources
    .flatMap((resource) => under(resource, "scopeSpans", "instrumentationLibrarySpans"))
    .flatMap((scope) => under(scope, "spans"));
  // An exporter that retries sends a span twice, which is not a doubled call.
  const spans = new Map<unknown, Span>();
  for (const one of given) {
    const { data } = span.safeParse(one);
    const read = data && spanOf(data);
    if (read) spans.set(read.id ? `${read.id} ${read.start}` : read, read);
    else notes.add("left out a span that could not be read");
  }
  return [...spans.values()].sort((a, b) => a.start - b.start);
}

/** The first of these attributes that the span has. */
export function attribute({ attributes }: Span, ...names: string[]): unknown {
  return names.map((name) => attributes.get(name)).find((value) => value !== undefined);
}

export function textAttribute(span: Span, ...names: string[]): string | undefined {
  const [value] = [attribute(span, ...names)].flat();
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}
