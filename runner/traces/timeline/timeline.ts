// Cuts a trace into turns: what the agent was told, how often, and the calls that followed.

import { type Delivered, recordsIn, Written } from "../../../fakes/contract/traces.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { isLoopback } from "../../../gateway/net/hosts.ts";
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { CallRouter, type Routed, type Setting } from "./routing.ts";
import type { HttpCall, Remarked, Said, Step } from "../trace.ts";
import { decoded } from "../../../fakes/models/traces/values.ts";

export interface Turn {
  /** Its keys in the scenario. */
  fields: Fields & { via: string };
  /** The vendor's events that told of it. */
  events: Fields[];
  /** How often each kind of event came. */
  deliveries: Map<string, number>;
  /** How many calls there had been when it first came, and when it first came again. */
  cameAt: number;
  repeatedAt?: number;
  remark?: string;
}

export interface Timeline {
  turns: Turn[];
  /** Each with the turn that had come last. */
  calls: (Routed & { turn?: Turn })[];
}

type Arrival = Delivered & { via: string; body?: Fields };

const SAYS = ["text", "message", "prompt", "input"];

function eventIn(body: unknown, headers: HttpCall["headers"], { readers }: Setting): Arrival | undefined {
  if (!isRecord(body)) return undefined;
  for (const [via, reader] of readers) {
    const delivered = reader.eventIn(body, headers);
    if (delivered) return { ...delivered, via, body };
  }
  return undefined;
}

function spoken(text: string): Arrival {
  return { id: text, via: "none", turn: { text } };
}

function arrivalIn(step: Said | HttpCall, setting: Setting): Arrival | undefined {
  if (step.type === "said") return eventIn(decoded(step.text), {}, setting) ?? spoken(step.text);
  const { hostname } = new URL(step.url);
  if (setting.catalog.serviceAt(hostname)) return undefined;
  const event = eventIn(step.body, step.headers, setting);
  // A capture does not say who sent a request, but only the agent is likely to be on this machine.
  if (event || !(step.inbound || isLoopback(hostname))) return event;
  const text = SAYS.map((key) => fieldsIn(step.body)[key]).find((one) => typeof one === "string");
  return text === undefined ? undefined : spoken(text);
}

export function timelineOf(steps: readonly Step[], setting: Setting): Timeline {
  const timeline: Timeline = { turns: [], calls: [] };
  const router = new CallRouter(setting);
  const written = new Written();
  const byId = new Map<string, Turn>();
  let current: Turn | undefined;

  function arrive({ id, kind = "", via, turn: fields, body }: Arrival): Turn {
    const known = byId.get(`${via} ${id}`);
    // Words have no id, so the same ones after others are said anew.
    const isNew = !known || (via === "none" && known !== current);
    const turn: Turn = isNew
      ? { fields: { via }, events: [], deliveries: new Map(), cameAt: timeline.calls.length }
      : known;
    if (isNew) timeline.turns.push(turn);
    byId.set(`${via} ${id}`, turn);
    const given = Object.entries(fields ?? { event: body }).filter(([, value]) => value !== undefined);
    turn.fields = { ...turn.fields, ...Object.fromEntries(given) };
    if (body) turn.events.push(body);
    if (turn.deliveries.has(kind)) turn.repeatedAt ??= timeline.calls.length;
    turn.deliveries.set(kind, (turn.deliveries.get(kind) ?? 0) + 1);
    return turn;
  }

  for (const step of steps) {
    const arrival = step.type === "tool" ? undefined : arrivalIn(step, setting);
    if (arrival?.body && (arrival.isEcho || wordsOf(arrival.body).some((text) => written.has(text)))) {
      setting.notes.add(`left out a ${arrival.via} event that tells of a bot's write`);
    } else if (arrival) {
      current = arrive(arrival);
    } else if (step.type === "http" && step.inbound) {
      setting.notes.add(
        `left out the incoming ${step.method} ${new URL(step.url).pathname}: it has no known event or text`,
      );
    } else if (step.type !== "said") {
      written.add(fieldsIn(step.type === "tool" ? step.args : step.body));
      timeline.calls.push(...router.route(step).map((routed) => ({ ...routed, turn: current })));
    }
  }
  return timeline;
}

function wordsOf(event: Fields): string[] {
  return recordsIn(event).flatMap(({ body }) => (typeof body === "string" ? body : []));
}

export function copiesOf(turn: Turn): number {
  return Math.max(1, ...turn.deliveries.values());
}

const MOST_COPIES = 100;

/** `firstWrite` is the position of its first write among the calls. */
export function describeTurn(turn: Turn, firstWrite: number | undefined): Remarked {
  const { via, ...fields } = turn.fields;
  const copies = copiesOf(turn);
  const overlapped =
    firstWrite !== undefined && turn.repeatedAt !== undefined && turn.repeatedAt <= firstWrite;
  const repeats =
    via === "none"
      ? `These words came ${copies} times. If the person really said them again, make them separate turns.`
      : `This event came ${copies} times${overlapped ? ", the second time before the agent had written" : ""}.`;
  return {
    value: {
      // The other keys say which service it is, but plain words would go through the one that is seeded.
      via: via === "none" || fields.event ? via : undefined,
      ...fields,
      deliver: copies > 1 ? Math.min(copies, MOST_COPIES) : undefined,
      concurrent: overlapped || undefined,
    },
    remark: copies > 1 ? repeats : turn.remark,
  };
}
