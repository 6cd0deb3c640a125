// Says which service answers each of a trace's calls.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Tool } from "../../../fakes/contract/tool.ts";
import type { TraceReader } from "../../../fakes/contract/traces.ts";
import { MODEL_APIS } from "../../../fakes/models/hosts.ts";
import { hostName } from "../../../fakes/shared/host-name.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { fitsAnyGlob } from "../../../rules/match/glob.ts";
import { isRecord, show } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { type Failed, failureOf } from "./failure.ts";
import type { KnownTool } from "./known-tools.ts";
import type { Call, HttpCall, Notes, ToolCall } from "../trace.ts";
import { snakeCase } from "../../../fakes/models/traces/values.ts";

/** The service of custom tools and routes. */
export const CUSTOM = "generic";

export interface Routed {
  call: Call;
  service: string;
  /** For one of a fake's own tools. */
  tool?: Tool;
  /** Names the call to a reader. */
  label: string;
  failed?: Failed;
  /** The trace does not say what was sent. */
  isBlind?: boolean;
}

export interface Setting {
  catalog: Catalog;
  readers: ReadonlyMap<string, TraceReader>;
  tools: ReadonlyMap<string, KnownTool>;
  notes: Notes;
}

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const TOOL_NAME = /^[\w.:/-]{1,128}$/;
const WORDS = ["body", "text", "message", "comment", "reply", "content"];

/** Whoever made the requests saw the last one end as the tool did. */
function withEndingOf(tool: ToolCall, requests: readonly HttpCall[]): HttpCall[] {
  const isExplained = requests.some(({ ending }) => failureOf(ending));
  const toolFailed = failureOf(tool.ending) !== undefined;
  return requests.map((request, index) => {
    if (index < requests.length - 1 || failureOf(request.ending)) return request;
    if (toolFailed) return isExplained ? request : { ...request, ending: tool.ending };
    return { ...request, ending: { ...request.ending, answer: request.ending.answer ?? tool.ending.answer } };
  });
}

export class CallRouter {
  private placeholders = 0;

  constructor(private readonly setting: Setting) {}

  route(call: Call): Routed[] {
    return call.type === "tool" ? this.tool(call) : this.request(call);
  }

  private tool(call: ToolCall): Routed[] {
    const { catalog, tools, notes } = this.setting;
    const known = tools.get(call.name);
    const requests = withEndingOf(call, call.requests ?? []);
    const direct = requests.filter(({ url }) => !/\/(mcp|sse|messages)\b/.test(new URL(url).pathname));
    const writes = direct.filter(({ method }) => method !== "GET");
    const isWrapper = direct.some(({ url }) => catalog.serviceAt(new URL(url).hostname)) || writes.length > 1;
    if (!known && isWrapper) return direct.flatMap((request) => this.request(request, fieldsIn(call.args)));
    if (!TOOL_NAME.test(call.name)) {
      notes.add(`left out a call of ${show(call.name, 40)}, which cannot be a tool's name`);
      return [];
    }
    if (call.args === undefined)
      notes.add(
        `the trace lacks the arguments of ${call.name}${known ? ", so add what they name to the seed" : ""}`,
      );
    if (!known && direct.length > 0)
      notes.add(`left out the requests that ${call.name} made: it is a custom tool`);
    // A tool that retries by itself has written once for each attempt.
    const isRetried = writes.slice(0, -1).some(({ ending }) => failureOf(ending));
    const endings = isRetried ? writes.map(({ ending }) => ending) : [call.ending];
    return endings.map((ending) => ({
      service: CUSTOM,
      ...known,
      call: { ...call, ending },
      label: call.name,
      failed: failureOf(ending),
      isBlind: call.args === undefined,
    }));
  }

  /** `args` are those of the tool that made it. */
  private request(call: HttpCall, args: Fields = {}): Routed[] {
    const { hostname, pathname } = new URL(call.url);
    const label = `${call.method} ${hostname}${pathname}`;
    const service = this.setting.catalog.serviceAt(hostname) ?? CUSTOM;
    const obstacle = obstacleTo(call);
    if (obstacle) {
      this.setting.notes.add(`left out ${label}: ${obstacle}`);
      return [];
    }
    const routed = { call, service, label, failed: failureOf(call.ending) };
    if (call.body !== undefined || ["GET", "DELETE"].includes(call.method)) return [routed];
    const { body, isBlind } = this.guessBody(service, call, args);
    if (isBlind && service !== CUSTOM)
      this.setting.notes.add(`the trace lacks the body of ${label}, so add what that names to the seed`);
    return [{ ...routed, call: { ...call, body }, isBlind }];
  }

  private guessBody(service: string, call: HttpCall, given: Fields): { body?: Fields; isBlind: boolean } {
    const reader = this.setting.readers.get(service);
    if (!reader) return { body: given, isBlind: Object.keys(given).length === 0 };
    const args = Object.fromEntries(Object.entries(given).map(([key, value]) => [snakeCase(key), value]));
    const said = WORDS.map((key) => (isRecord(args[key]) ? args[key].body : args[key])).find(
      (one) => typeof one === "string",
    );
    // Numbered, since two writes that are unknown are not known to be the same.
    const text = said ?? `unknown text ${++this.placeholders}`;
    const body = reader.bodyFor({ method: call.method, path: new URL(call.url).pathname, args, text });
    return { body, isBlind: body !== undefined && said === undefined && args.title === undefined };
  }
}

function obstacleTo({ method, url, ending: { status = 200 } }: HttpCall): string | undefined {
  const { hostname, pathname, protocol } = new URL(url);
  if (fitsAnyGlob(hostname, MODEL_APIS)) return "a model's API is not faked";
  if (!METHODS.includes(method) || !protocol.startsWith("http") || status < 200)
    return "it is not an API call";
  if (status >= 300 && status < 400) return "it is a redirect";
  if (!hostName.safeParse(hostname).success) return "only a public host name can be intercepted";
  return /[*{}()]|%(?![\da-f]{2})/i.test(pathname) ? "a route cannot have this path" : undefined;
}
