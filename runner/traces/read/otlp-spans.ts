// These functions decode OTLP's JSON encoding, and the older spellings that collectors still write.
import { z } from "zod";
import { maybeText } from "../../../fakes/contract/traces.ts";
import { anything } from "../../../fakes/models/traces/values.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { Notes } from "../trace.ts";
import { mapDeep } from "../values.ts";

const list = z.array(z.unknown()).catch([]);
const pair = z.object({ key: z.string(), value: anything });
const container = z.object({ values: list }).optional();
const anyValue = z.object({ arrayValue: container, kvlistValue: container });

function decodeValue(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const { arrayValue, kvlistValue } = anyValue.safeParse(value).data ?? {};
  if (arrayValue) return arrayValue.values.map(decodeValue);
  if (kvlistValue) return Object.fromEntries(decodeAttributes(kvlistValue.values));
  if (typeof value.intValue === "string" && Number.isSafeInteger(Number(value.intValue)))
    return Number(value.intValue);
  return value.stringValue ?? value.intValue ?? value.doubleValue ?? value.boolValue ?? value.bytesValue;
}

function decodeAttributes(pairs: readonly unknown[]): Map<string, unknown> {
  const parsed = pairs.flatMap((one) => pair.safeParse(one).data ?? []);
  return new Map(parsed.map(({ key, value }) => [key, decodeValue(value)]));
}

// A double holds today's nanoseconds to a quarter of a microsecond, which is enough to order calls.
const time = z.union([z.string(), z.number()]).transform(Number).pipe(z.number()).catch(0);
const attributes = list.transform(decodeAttributes);

const rawSpan = z.object({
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

/** Gives nothing unless the span failed. The text of a failure may be empty. */
function describeError({ status, attributes, events }: z.output<typeof rawSpan>): string | undefined {
  const isMarked = [2, "2", "STATUS_CODE_ERROR"].some((code) => code === status.code);
  if (!isMarked && !attributes.has("error.type")) return undefined;
  const thrown = events.findLast(({ name }) => name === "exception")?.attributes;
  const parts = [
    attributes.get("error.type") ?? thrown?.get("exception.type"),
    status.message || thrown?.get("exception.message"),
  ];
  return parts.filter((one) => typeof one === "string" && one !== "").join(": ");
}

const span = rawSpan.transform((raw) => {
  const qualify = (id?: string): string | undefined =>
    id ? `${raw.traceId} ${id}`.toLowerCase() : undefined;
  return {
    id: qualify(raw.spanId),
    parentId: qualify(raw.parentSpanId),
    name: raw.name,
    isServer: raw.kind === 2 || raw.kind === "SPAN_KIND_SERVER",
    startMs: raw.startTimeUnixNano / 1e6,
    endMs: raw.endTimeUnixNano / 1e6,
    attributes: raw.attributes,
    error: describeError(raw),
  };
});
export type Span = z.output<typeof span>;

function withCamelCaseKeys(document: unknown): unknown {
  const toCamelCase = (key: string): string =>
    key.replace(/_([a-z])/g, (_all, letter: string) => letter.toUpperCase());
  return isRecord(document) && document.resource_spans
    ? mapDeep(document, () => undefined, toCamelCase)
    : document;
}

function listsAt(parent: unknown, ...keys: string[]): unknown[] {
  return isRecord(parent) ? keys.flatMap((key) => list.parse(parent[key])) : [];
}

/** Gives the spans in the order in which they began, or nothing if no document is an OTLP export. */
export function parseSpans(documents: readonly unknown[], notes: Notes): Span[] | undefined {
  const exports = documents.map((document) =>
    listsAt(withCamelCaseKeys(document), "resourceSpans", "batches"),
  );
  const resources = exports.flat();
  if (resources.length === 0) return undefined;
  for (const one of exports) if (one.length === 0) notes.add("left out an entry that holds no spans");
  const raw = resources
    .flatMap((resource) => listsAt(resource, "scopeSpans", "instrumentationLibrarySpans"))
    .flatMap((scope) => listsAt(scope, "spans"));
  // An exporter that retries sends a span twice, which is not a doubled call.
  const spans = new Map<unknown, Span>();
  for (const one of raw) {
    const { data } = span.safeParse(one);
    if (data) spans.set(data.id ? `${data.id} ${data.startMs}` : data, data);
    else notes.add("left out a span that could not be read");
  }
  return [...spans.values()].sort((a, b) => a.startMs - b.startMs);
}

/** Gives the first of these attributes that the span has. */
export function attribute({ attributes }: Span, ...names: string[]): unknown {
  return names.map((name) => attributes.get(name)).find((value) => value !== undefined);
}

export function textAttribute(span: Span, ...names: string[]): string | undefined {
  const [value] = [attribute(span, ...names)].flat();
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}
