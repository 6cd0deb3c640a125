// A log of a model's requests repeats the whole conversation in each request, but a trace needs each step once.
import { createHash } from "node:crypto";
import type { ConversationItem, MessageParser } from "../../../fakes/models/traces/items.ts";
import { findHistories, findMessages, findToolDefinitions } from "../../../fakes/models/traces/log.ts";
import { decodeJson } from "../../../fakes/models/traces/values.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Notes, ToolCall, TraceParser, UserMessage } from "../trace.ts";

export interface ConversationStep {
  step: UserMessage | ToolCall;
  /** The id that the model gave the tool call. */
  id?: string;
  at?: number;
}

function keyOf(item: ConversationItem): string {
  if (item.type === "user") return `user ${item.text}`;
  if (item.type === "call") return `call ${item.id} ${item.name} ${signature(decodeJson(item.args))}`;
  return item.type === "result" ? `result ${item.id}` : item.type;
}

/** A history continues from the end of an earlier one or, if its start was trimmed, from a call seen before. */
function withoutRepeats(histories: readonly ConversationItem[][]): ConversationItem[] {
  const endDigests = new Set<string>();
  const seenCalls = new Set<string>();
  return histories.flatMap((history) => {
    const keys = history.map(keyOf);
    // Each item's digest covers the history up to and including that item.
    const hash = createHash("sha256");
    const digests = keys.map((key) => hash.update(`${key}\0`).copy().digest("base64"));
    const continued = digests.findLastIndex((digest) => endDigests.has(digest));
    const lastRepeated = continued >= 0 ? continued : keys.findLastIndex((key) => seenCalls.has(key));
    endDigests.delete(digests[continued] ?? "");
    endDigests.add(digests.at(-1) ?? "");
    for (const key of keys) if (/^(call|result) /.test(key)) seenCalls.add(key);
    return history.slice(lastRepeated + 1);
  });
}

export function mergeHistories(histories: readonly ConversationItem[][], notes: Notes): ConversationStep[] {
  const steps: ConversationStep[] = [];
  const unanswered = new Map<string, ToolCall[]>();
  for (const item of withoutRepeats(histories)) {
    if (item.type === "user") steps.push({ step: { type: "user", text: item.text }, at: item.at });
    if (item.type === "unknown") notes.add(`left out ${item.what}`);
    if (item.type === "call") {
      const { id, at, name, server } = item;
      const args = decodeJson(item.args);
      const step: ToolCall = { type: "tool", name, server, args, outcome: { unanswered: true } };
      steps.push({ step, id, at });
      unanswered.set(id, [...(unanswered.get(id) ?? []), step]);
    }
    if (item.type === "result") {
      const call = unanswered.get(item.id)?.pop();
      if (call) call.outcome = item.outcome;
      else notes.add("left out a tool's result whose call is not in the trace");
    }
  }
  return steps;
}

/** Plain messages look alike in all model APIs, so a log is in the format whose tool calls it has. */
export function createLogParser(parseMessage: MessageParser): TraceParser {
  return (documents, notes) => {
    const histories = findHistories(documents).map((messages) => messages.flatMap(parseMessage));
    if (!histories.some((items) => items.some(({ type }) => type === "call"))) return undefined;
    for (const document of documents)
      if (findMessages(document).length === 0) notes.add("left out an entry that holds no message");
    const steps = mergeHistories(histories, notes).map(({ step }) => step);
    return { steps, tools: documents.flatMap(findToolDefinitions) };
  };
}
