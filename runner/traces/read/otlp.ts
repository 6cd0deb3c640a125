// This parser reads tool, HTTP and model spans, by OpenTelemetry's conventions and those of common agent libraries.
import { decodeJson, unwrapToolResult } from "../../../fakes/models/traces/values.ts";
import { show } from "../../../rules/match/values.ts";
import type { HttpCall, Notes, Step, ToolCall, Trace } from "../trace.ts";
import { type ConversationStep, mergeHistories } from "./conversation.ts";
import { parseHistory } from "./otlp-messages.ts";
import { attribute, parseSpans, type Span, textAttribute } from "./otlp-spans.ts";

const TOOL_NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const CALL_ID = ["gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id"];
const ARGUMENTS = ["gen_ai.tool.call.arguments", "ai.toolCall.args", "traceloop.entity.input", "input.value"];
const RESULT = ["gen_ai.tool.call.result", "ai.toolCall.result", "traceloop.entity.output", "output.value"];
const HEADER_PREFIX = "http.request.header.";

function toolName(span: Span): string | undefined {
  const isTool = /^tool$/i.test(textAttribute(span, "openinference.span.kind", "traceloop.span.kind") ?? "");
  if (isTool) return textAttribute(span, ...TOOL_NAME, "traceloop.entity.name") ?? span.name;
  return textAttribute(span, ...TOOL_NAME) ?? /^(?:execute_tool|tools\/call) (.+)/.exec(span.name)?.[1];
}

function parseToolCall(span: Span): ToolCall | undefined {
  const name = toolName(span);
  if (name === undefined) return undefined;
  const { answer, error } = unwrapToolResult(attribute(span, ...RESULT));
  return {
    type: "tool",
    name,
    server: textAttribute(span, "server.address"),
    args: decodeJson(attribute(span, ...ARGUMENTS)),
    outcome: { answer, error: span.error ?? error },
  };
}

function parseRequest(span: Span): HttpCall | undefined {
  const method = textAttribute(span, "http.request.method", "http.method");
  const host = textAttribute(span, "server.address", "net.peer.name") ?? "localhost";
  const path = textAttribute(span, "url.path", "http.target") ?? "/";
  const url = textAttribute(span, "url.full", "http.url") ?? `https://${host}${path}`;
  if (method === undefined || !URL.canParse(url)) return undefined;
  const headers = [...span.attributes.keys()]
    .filter((key) => key.startsWith(HEADER_PREFIX))
    .map((key) => [key.slice(HEADER_PREFIX.length).replaceAll("_", "-"), textAttribute(span, key) ?? ""]);
  const code = Number(textAttribute(span, "http.response.status_code", "http.status_code"));
  const status = Number.isInteger(code) && code >= 100 && code < 600 ? code : undefined;
  return {
    type: "http",
    method: method.toUpperCase(),
    url,
    headers: Object.fromEntries(headers),
    body: decodeJson(attribute(span, "http.request.body", "http.request.body.content")),
    inbound: span.isServer,
    outcome: {
      status,
      answer: decodeJson(attribute(span, "http.response.body", "http.response.body.content")),
      error: span.error,
      retryAfter: textAttribute(span, "http.response.header.retry-after", "http.response.header.retry_after"),
      waitedMs: status === undefined && span.endMs > span.startMs ? span.endMs - span.startMs : undefined,
    },
  };
}

function ancestorsOf(span: Span, byId: ReadonlyMap<unknown, Span>): Span[] {
  // The set ends the walk in a damaged trace, whose spans may be each other's parents.
  const lineage = new Set([span]);
  for (const { parentId } of lineage) lineage.add(byId.get(parentId ?? "") ?? span);
  return [...lineage].slice(1);
}

/** Gives each call once, though a client, its server and the libraries in between may all have a span for it. */
function findCalls(spans: readonly Span[]): Map<Span, ToolCall | HttpCall> {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const all = new Map(spans.map((span) => [span, parseToolCall(span) ?? parseRequest(span)]));
  const calls = new Map([...all].flatMap(([span, call]) => (call ? [[span, call] as const] : [])));
  for (const [span, call] of [...calls]) {
    const ancestors = ancestorsOf(span, byId);
    const outerCalls = ancestors.flatMap((one) => all.get(one) ?? []);
    if (call.type === "tool") {
      if (outerCalls.some((one) => one.type === "tool" && one.name === call.name)) calls.delete(span);
      continue;
    }
    const [nearest] = outerCalls;
    const isInsideOutbound = nearest?.type === "http" && !nearest.inbound;
    if (isInsideOutbound && call.inbound) calls.delete(span);
    // The inner spans are the attempts that really went out.
    if (isInsideOutbound && !call.inbound && nearest.url === call.url)
      calls.delete(ancestors.find((one) => all.get(one) === nearest) ?? span);
  }
  for (const [span, call] of [...calls]) {
    const tool = ancestorsOf(span, byId)
      .map((one) => calls.get(one))
      .find((one) => one?.type === "tool");
    if (!tool || call.type !== "http" || call.inbound) continue;
    tool.requests = [...(tool.requests ?? []), call];
    calls.delete(span);
  }
  return calls;
}

/** A tool's span may lack arguments and result, so the model's copy fills them in. Gives whether a span matched. */
function mergeIntoSpan({ step, id }: ConversationStep, unmatched: Map<Span, Step>): boolean {
  if (step.type !== "tool") return false;
  for (const [span, call] of unmatched) {
    if (call.type !== "tool" || call.name !== step.name) continue;
    if (id && (textAttribute(span, ...CALL_ID) ?? id) !== id) continue;
    call.args ??= step.args;
    call.outcome.answer ??= step.outcome.answer;
    return unmatched.delete(span);
  }
  return false;
}

export function parseOtlp(documents: readonly unknown[], notes: Notes): Trace | undefined {
  const spans = parseSpans(documents, notes);
  if (!spans) return undefined;
  const calls = findCalls(spans);
  const histories = spans.map(parseHistory);
  for (const [index, span] of spans.entries()) {
    const isKnown = histories[index]?.length || toolName(span) || parseRequest(span);
    if (!isKnown) notes.add(`left out the span ${show(span.name, 40)}, which has no call or message`);
  }
  const unmatched = new Map(calls);
  const fromMessages = mergeHistories(histories, notes).filter((step) => !mergeIntoSpan(step, unmatched));
  const fromSpans = [...calls].map(([span, step]) => ({ step, at: span.startMs }));
  const ordered = [...fromMessages, ...fromSpans].sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  return { steps: ordered.map(({ step }) => step), tools: [] };
}
