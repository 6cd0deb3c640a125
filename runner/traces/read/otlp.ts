// Tool, HTTP and model spans, by OpenTelemetry's conventions and those of common agent libraries.
import { show } from "../../../rules/match/values.ts";
import type { Format, HttpCall, Notes, Step, ToolCall } from "../trace.ts";
import { decoded, toolAnswer } from "../../../fakes/models/traces/values.ts";
import { type Placed, stepsOf } from "./conversation.ts";
import { historyIn } from "./otlp-messages.ts";
import { attribute, type Span, spansIn, textAttribute } from "./otlp-spans.ts";

const TOOL_NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const CALL_ID = ["gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id"];
const ARGUMENTS = ["gen_ai.tool.call.arguments", "ai.toolCall.args", "traceloop.entity.input", "input.value"];
const RESULT = ["gen_ai.tool.call.result", "ai.toolCall.result", "traceloop.entity.output", "output.value"];
const HEADER = "http.request.header.";

function toolName(span: Span): string | undefined {
  const isTool = /^tool$/i.test(textAttribute(span, "openinference.span.kind", "traceloop.span.kind") ?? "");
  if (isTool) return textAttribute(span, ...TOOL_NAME, "traceloop.entity.name") ?? span.name;
  return textAttribute(span, ...TOOL_NAME) ?? /^(?:execute_tool|tools\/call) (.+)/.exec(span.name)?.[1];
}

function toolCallIn(span: Span): ToolCall | undefined {
  const name = toolName(span);
  if (name === undefined) return undefined;
  const { answer, error } = toolAnswer(attribute(span, ...RESULT));
  return {
    type: "tool",
    name,
    server: textAttribute(span, "server.address"),
    args: decoded(attribute(span, ...ARGUMENTS)),
    ending: { answer, error: span.error ?? error },
  };
}

function requestIn(span: Span): HttpCall | undefined {
  const method = textAttribute(span, "http.request.method", "http.method");
  const host = textAttribute(span, "server.address", "net.peer.name") ?? "localhost";
  const path = textAttribute(span, "url.path", "http.target") ?? "/";
  const url = textAttribute(span, "url.full", "http.url") ?? `https://${host}${path}`;
  if (method === undefined || !URL.canParse(url)) return undefined;
  const headers = [...span.attributes.keys()]
    .filter((key) => key.startsWith(HEADER))
    .map((key) => [key.slice(HEADER.length).replaceAll("_", "-"), textAttribute(span, key) ?? ""]);
  const code = Number(textAttribute(span, "http.response.status_code", "http.status_code"));
  const status = Number.isInteger(code) && code >= 100 && code < 600 ? code : undefined;
  return {
    type: "http",
    method: method.toUpperCase(),
    url,
    headers: Object.fromEntries(headers),
    body: decoded(attribute(span, "http.request.body", "http.request.body.content")),
    inbound: span.isServer,
    ending: {
      status,
      answer: decoded(attribute(span, "http.response.body", "http.response.body.content")),
      error: span.error,
      retryAfter: textAttribute(span, "http.response.header.retry-after", "http.response.header.retry_after"),
      waitedMs: status === undefined && span.end > span.start ? span.end - span.start : undefined,
    },
  };
}

function ancestorsOf(span: Span, byId: ReadonlyMap<unknown, Span>): Span[] {
  // A set, since a damaged trace may have spans that are each other's parents.
  const line = new Set([span]);
  for (const { parentId } of line) line.add(byId.get(parentId ?? "") ?? span);
  return [...line].slice(1);
}

/** Each call once: a client, its server and the libraries in between may all have a span for it. */
function callsIn(spans: readonly Span[]): Map<Span, ToolCall | HttpCall> {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const all = new Map(spans.map((span) => [span, toolCallIn(span) ?? requestIn(span)]));
  const calls = new Map([...all].flatMap(([span, call]) => (call ? [[span, call] as const] : [])));
  for (const [span, call] of [...calls]) {
    const ancestors = ancestorsOf(span, byId);
    const above = ancestors.flatMap((one) => all.get(one) ?? []);
    if (call.type === "tool") {
      if (above.some((one) => one.type === "tool" && one.name === call.name)) calls.delete(span);
      continue;
    }
    const [nearest] = above;
    const isSent = nearest?.type === "http" && !nearest.inbound;
    if (isSent && call.inbound) calls.delete(span);
    // The inner spans are the attempts that really went out.
    if (isSent && !call.inbound && nearest.url === call.url)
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

/** Arguments and results are opt-in on a tool's span, but the model's messages may have them. */
function completes({ step, id }: Placed, unmatched: Map<Span, Step>): boolean {
  if (step.type !== "tool") return false;
  for (const [span, call] of unmatched) {
    if (call.type !== "tool" || call.name !== step.name) continue;
    if (id && (textAttribute(span, ...CALL_ID) ?? id) !== id) continue;
    call.args ??= step.args;
    call.ending.answer ??= step.ending.answer;
    return unmatched.delete(span);
  }
  return false;
}

function stepsIn(spans: readonly Span[], notes: Notes): Step[] {
  const calls = callsIn(spans);
  const histories = spans.map(historyIn);
  for (const [index, span] of spans.entries()) {
    const isKnown = histories[index]?.length || toolName(span) || requestIn(span);
    if (!isKnown) notes.add(`left out the span ${show(span.name, 40)}, which has no call or message`);
  }
  const unmatched = new Map(calls);
  const told = stepsOf(histories, notes).filter((placed) => !completes(placed, unmatched));
  const made = [...calls].map(([span, step]) => ({ step, at: span.start }));
  return [...told, ...made].sort((a, b) => (a.at ?? 0) - (b.at ?? 0)).map(({ step }) => step);
}

export const otlp: Format = {
  name: "OTLP JSON",
  read(documents, notes) {
    const spans = spansIn(documents, notes);
    return spans && { steps: stepsIn(spans, notes), tools: [] };
  },
};
