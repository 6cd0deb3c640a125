import type { CallRecord, EffectRecord } from "../../world/journal/records.ts";
import { show } from "../match/values.ts";
import type { Evidence } from "./evidence.ts";

const LANDINGS = { never: "did not land", now: "landed", late: "landed late", twice: "landed twice" };

/** "timeout: landed, agent saw 504" */
function describeOutcome(call: CallRecord): string | undefined {
  if (call.fault?.detail)
    return [call.fault.detail, call.error && `refused: ${call.error}`].filter(Boolean).join(", then ");
  if (call.fault) {
    const lands = call.fault.lands === "now" && !call.landed ? "never" : call.fault.lands;
    const landing = call.landed === undefined || call.replayed ? [] : [LANDINGS[lands]];
    return `${call.fault.kind}: ${[...landing, ...(call.saw ? [`agent saw ${call.saw}`] : [])].join(", ")}`;
  }
  if (call.error) return `refused: ${call.error}`;
  return call.replayed ? "replayed by its idempotency key" : undefined;
}

function describeFate(call: CallRecord): string {
  const key = call.keyIgnored && "the vendor ignores its Idempotency-Key here";
  return [describeOutcome(call), key, call.under && `under ${call.under.join(" and ")}`]
    .filter(Boolean)
    .join("; ");
}

function whence(record: CallRecord | EffectRecord): string[] {
  const { agent, turn, delivery = 1 } = record;
  return [
    agent !== undefined && agent !== "agent" ? agent : "",
    turn === undefined ? "" : `turn ${turn}`,
    delivery > 1 ? `delivery ${delivery}` : "",
  ].filter(Boolean);
}

function line(start: string, origin: string[], fate: string | undefined): string {
  const aside = [origin.join(", "), fate].filter(Boolean).join("; ");
  return aside ? `${start} (${aside})` : start;
}

export function describeCall(call: CallRecord): string {
  return line(`#${call.seq} ${call.op} ${show(call.input, 80)}`, whence(call), describeFate(call));
}

/** An effect's own words if it has any, else its fields less the generated ones. */
export function summarize(effect: EffectRecord, evidence: Evidence): string {
  const kind = evidence.kindOf(effect);
  const fields = Object.entries(effect.data).filter(([field]) => !kind?.generated?.includes(field));
  return show(kind?.says?.(effect.data) || Object.fromEntries(fields), 80);
}

/** An effect with the call that caused it. `content` replaces the summary where that must not be shown. */
export function describeEffect(effect: EffectRecord, evidence: Evidence, content?: string): string {
  const request = evidence.calls.filter((call) => call.seq === (effect.of ?? effect.seq));
  const cause = request.find((call) => call.fault) ?? request.find((call) => call.landed);
  const by = cause && cause.op !== effect.kind ? [`by ${cause.op}`] : [];
  const start = `#${effect.seq} ${effect.kind} ${content ?? summarize(effect, evidence)}`;
  return line(start, [...by, ...whence(effect)], cause && describeFate(cause));
}

export function describeRecord(record: CallRecord | EffectRecord, evidence: Evidence): string {
  return "op" in record ? describeCall(record) : describeEffect(record, evidence);
}
