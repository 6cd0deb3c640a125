// A log of a model's requests repeats the whole conversation in each one. This gives every step once.
import { createHash } from "node:crypto";
import { show, signature } from "../../../rules/match/values.ts";
import type { Ending, Notes, Said, ToolCall } from "../trace.ts";
import { decoded } from "../../../fakes/models/traces/values.ts";

export type Item = { at?: number } & (
  | Said
  | { type: "call"; id: string; call: ToolCall }
  | { type: "result"; id: string; ending: Ending }
  /** The model's own words, which only show that a conversation has moved on. */
  | { type: "reply" }
  | { type: "unknown"; what: string }
);

export interface Placed {
  step: Said | ToolCall;
  id?: string;
  at?: number;
}

export function callItem(id: string, name: string, args: unknown, server?: string): Item {
  const call: ToolCall = { type: "tool", name, server, args: decoded(args), ending: { unanswered: true } };
  return { type: "call", id, call };
}

export function spoken(role: unknown, text: string): Item[] {
  if (text.trim() === "") return [];
  if (role === "user") return [{ type: "said", text }];
  if (role === "assistant") return [{ type: "reply" }];
  const isNoTurn = role === "system" || role === "developer" || role === "tool";
  return isNoTurn ? [] : [{ type: "unknown", what: `a message with the role ${show(role, 40)}` }];
}

function keyOf(item: Item): string {
  if (item.type === "said") return `said ${item.text}`;
  if (item.type === "call") return `call ${item.id} ${item.call.name} ${signature(item.call.args)}`;
  return item.type === "result" ? `result ${item.id}` : item.type;
}

/** One digest for each item, of the history up to and with it. */
function digestsOf(keys: readonly string[]): string[] {
  const hash = createHash("sha256");
  return keys.map((key) => hash.update(`${key}\0`).copy().digest("base64"));
}

/** A history goes on from the end of an earlier one, or from a known call if its start was trimmed, or is new. */
function withoutRepeats(histories: readonly Item[][]): Item[] {
  const ends = new Set<string>();
  const known = new Set<string>();
  return histories.flatMap((history) => {
    const keys = history.map(keyOf);
    const digests = digestsOf(keys);
    const continued = digests.findLastIndex((digest) => ends.has(digest));
    const lastOld = continued >= 0 ? continued : keys.findLastIndex((key) => known.has(key));
    ends.delete(digests[continued] ?? "");
    ends.add(digests.at(-1) ?? "");
    for (const key of keys) if (/^(call|result) /.test(key)) known.add(key);
    return history.slice(lastOld + 1);
  });
}

export function stepsOf(histories: readonly Item[][], notes: Notes): Placed[] {
  const placed: Placed[] = [];
  const waiting = new Map<string, ToolCall[]>();
  for (const item of withoutRepeats(histories)) {
    if (item.type === "said") placed.push({ step: { type: "said", text: item.text }, at: item.at });
    if (item.type === "unknown") notes.add(`left out ${item.what}`);
    if (item.type === "call") {
      placed.push({ step: item.call, id: item.id, at: item.at });
      waiting.set(item.id, [...(waiting.get(item.id) ?? []), item.call]);
    }
    if (item.type === "result") {
      const call = waiting.get(item.id)?.pop();
      if (call) call.ending = item.ending;
      else notes.add("left out a tool's result whose call is not in the trace");
    }
  }
  return placed;
}
