// A request, as the agent saw it and as it really went.
import { show } from "../../../rules/match/values.ts";
import type { Entry } from "../../../world/entry.ts";
import { type CallRecord, callsOf } from "../../../world/records.ts";
import type { Label, Prose, Row } from "./model.ts";

export type RequestEntry = Extract<Entry, { type: "request" }>;
type LateEntry = Extract<Entry, { type: "late" }>;

const NO_ANSWER: Label = { text: "no answer", tone: "odd" };

function sightOf(calls: readonly CallRecord[], status: number | undefined): Label {
  const [first] = calls;
  // A faulted request is stored before its wait, with a status that the agent may never see.
  const isWaiting = calls.some(({ fault }) => fault && fault.kind !== "stream");
  const text = first?.saw ?? (isWaiting ? undefined : (first?.status ?? status)?.toString());
  if (text === undefined) return NO_ANSWER;
  // With no call to go by, a 200 may hold a refusal.
  if (!first) return { text, tone: Number(status) < 400 ? "quiet" : "bad" };
  if (calls.every(({ ok }) => ok)) return { text, tone: "good" };
  return { text: /^2\d\d/.test(text) ? `${text}, with an error` : text, tone: "bad" };
}

function lateFateOf(landing: LateEntry | undefined): Label {
  if (!landing) return { text: "not landed yet", tone: "odd" };
  if (!hasLanded(landing)) return { text: "did not land", tone: "quiet" };
  return { text: "landed late", tone: "odd" };
}

function hasLanded({ effects = [], forwarded }: LateEntry): boolean {
  return forwarded ? !forwarded.unreached : effects.length > 0;
}

function fateOf(call: CallRecord, door: string, landing: LateEntry | undefined): Label | undefined {
  if (call.replayed) return { text: "replayed by its key: nothing new", tone: "good" };
  if (call.error) return { text: door === "upstream" ? call.error : `refused: ${call.error}`, tone: "bad" };
  if (call.landed === undefined) return undefined;
  if (call.fault?.lands === "late") return lateFateOf(landing);
  if (!call.landed) return { text: "did not land", tone: "quiet" };
  // Only the upstream itself knows what it did with a write.
  const verb = door === "upstream" ? "forwarded" : "landed";
  if (call.fault?.lands === "twice") return { text: `${verb} twice`, tone: "odd" };
  return call.ok ? { text: verb, tone: "good" } : { text: `${verb} anyway`, tone: "odd" };
}

/** One request can make several calls, which need not fare alike. */
function truthOf(calls: readonly CallRecord[], door: string, landing?: LateEntry): Label | undefined {
  const fates = calls.flatMap((call) => {
    const fate = fateOf(call, door, landing);
    return fate ? [{ op: call.op, ...fate }] : [];
  });
  const [first] = fates;
  if (!first) return undefined;
  if (fates.every(({ text }) => text === first.text)) return { text: first.text, tone: first.tone };
  return { text: fates.map(({ op, text }) => `${op} ${text}`).join("; "), tone: "odd" };
}

function asidesOf({ fault, keyIgnored }: CallRecord): string[] {
  return [
    ...(fault?.detail ? [fault.detail] : []),
    ...(fault?.retryAfter ? [`told to wait ${fault.retryAfter} s`] : []),
    ...(keyIgnored ? ["the vendor ignores its Idempotency-Key here"] : []),
  ];
}

export function summarizeInput(input: object): string {
  const fields = Object.entries(input).filter(([, value]) => value !== undefined);
  return fields.map(([name, value]) => `${name}: ${show(value, 80)}`).join(", ");
}

/** `sequels` are the later entries about it: what the client saw, and what landed late. */
export function describeRequest(entry: RequestEntry, sequels: readonly Entry[]): Partial<Row> {
  const calls = callsOf([entry, ...sequels.map((sequel) => ({ ...sequel, calls: undefined }))]);
  const main =
    calls.find(({ fault }) => fault) ?? calls.find(({ landed }) => landed !== undefined) ?? calls[0];
  const landing = sequels.find((sequel) => sequel.type === "late");
  const landedLate = main?.fault?.lands === "late" && landing !== undefined && hasLanded(landing);
  const asides = [...new Set(calls.flatMap(asidesOf))].map((aside): Prose => [aside]);
  if (landing && !landing.forwarded)
    asides.push([landing.job ? "its job ran at " : "arrived at ", landing.seq]);
  const saw = sightOf(calls, entry.status);
  const writes = calls.filter(({ landed }) => landed !== undefined);
  const landed = landedLate || writes.some((call) => call.landed && !call.replayed);
  return {
    kind: "call",
    title: [...new Set(calls.map(({ op }) => op))].join(", ") || "a request that made no call",
    text: main && summarizeInput(main.input),
    saw,
    truth: truthOf(calls, entry.door, landing),
    landed: writes.length > 0 ? landed : undefined,
    misled:
      (saw.tone === "bad" && (landedLate || writes.some((call) => call.landed && !call.ok))) || undefined,
    fault: main?.fault?.kind,
    under: calls.find(({ under }) => under)?.under,
    asides,
  };
}
