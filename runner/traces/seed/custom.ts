// The tools and routes that no fake knows, with the answers that they gave.
import querystring from "node:querystring";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { validators } from "../../../gateway/mcp/json-schema.ts";
import { groupBy } from "../../../rules/checks/check.ts";
import { signature } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { DROPPED } from "../scrub/credentials.ts";
import type { Routed } from "../timeline/routing.ts";
import type { Notes, ToolDefinition } from "../trace.ts";
import { rewritten, snakeCase, wordsOfName } from "../../../fakes/models/traces/values.ts";

const READING =
  /^(get|list|search|find|lookup|look|read|fetch|query|check|describe|view|show|retrieve|count|calculate|compute|validate|verify|grep|glob|think|oauth2?)$/;
const WRITING =
  /^(create|add|post|send|update|set|delete|remove|save|write|insert|upsert|cancel|submit|make|mark|change|edit|reply|book|place|pay|close|assign|out|and)$/;
const READ_NOUN = /^(status|info|details|history|balance|weather|token)$/;

/** Nothing in a trace says whether a tool writes. Taking a write for a read would hide its doubling. */
export function soundsLikeRead(name: string): boolean {
  const words = wordsOfName(name);
  if (words.some((word) => WRITING.test(word))) return false;
  const last = words.at(-1) ?? "";
  return [...words.slice(0, 2), last].some((word) => READING.test(word)) || READ_NOUN.test(last);
}

/** A placeholder that comes out empty keeps two braces apart until the response has been filled in. */
function literal(answer: unknown): unknown {
  const escaped = (text: string): string => text.replace(/\{(?=\{)/g, "{{{now.nothing}}");
  return rewritten(answer, (part) => (typeof part === "string" ? escaped(part) : undefined), escaped);
}

/** A call that failed uses up no response, unless it landed. It then gets that of the next. */
function responsesOf(calls: readonly Routed[], writes: boolean): Fields {
  const answers: unknown[] = [];
  let landedUnseen = 0;
  for (const { call, failed } of calls) {
    if (failed) landedUnseen += Number(writes && failed.isUncertain);
    if (failed || call.ending.answer === undefined) continue;
    answers.push(...Array(landedUnseen + 1).fill(literal(call.ending.answer)));
    landedUnseen = 0;
  }
  // The last one repeats.
  while (answers.length > 1 && signature(answers.at(-1)) === signature(answers.at(-2))) answers.pop();
  return answers.length > 1 ? { responses: answers } : { response: answers[0] };
}

function typeOf(value: unknown): string | undefined {
  if (value === null) return undefined;
  return Array.isArray(value) ? "array" : typeof value;
}

/** Nothing is required, since a fixed agent may call it otherwise. */
function inferredSchema(calls: readonly Routed[]): Fields | undefined {
  const given = calls.flatMap(({ call }) => Object.entries(fieldsIn(call.type === "tool" && call.args)));
  const properties = groupBy(given, ([name]) => name).map((uses) => {
    const [type, ...others] = new Set(uses.map(([, value]) => typeOf(value)));
    return [uses[0]?.[0], others.length === 0 ? { type } : {}];
  });
  return properties.length > 0 ? { properties: Object.fromEntries(properties) } : undefined;
}

function isUsable(schema: Fields): boolean {
  try {
    const { $id: _id, ...anonymous } = schema;
    validators.getValidator(anonymous);
    return true;
  } catch {
    return false;
  }
}

function toolFrom(
  name: string,
  calls: readonly Routed[],
  defined: ToolDefinition | undefined,
  notes: Notes,
): Fields {
  const write = !soundsLikeRead(name);
  const { description, inputSchema } = defined ?? {};
  const usable = inputSchema && isUsable(inputSchema) ? inputSchema : undefined;
  if (inputSchema && !usable) notes.add(`left out the schema of ${name}, which is not valid`);
  return {
    name,
    description,
    write,
    inputSchema: usable ?? inferredSchema(calls),
    ...responsesOf(calls, write),
  };
}

function pathOf(url: string): string {
  const segments = new URL(url).pathname.replace(/(.)\/$/, "$1").split("/");
  // The router matches decoded paths, and takes a lone colon for a parameter.
  const spelled = (segment: string): string =>
    querystring.unescape(segment.replace(/%2f/gi, "%252F")).replaceAll(":", "::");
  return segments.map((one, index) => (one.includes(DROPPED) ? `:secret${index}` : spelled(one))).join("/");
}

function addressOf({ call }: Routed): string {
  return call.type === "http" ? `${call.method} ${pathOf(call.url)}` : call.name;
}

function routesFrom(requests: readonly Routed[], notes: Notes): Fields[] {
  const taken = new Set<string>();
  return groupBy(requests, addressOf).flatMap((calls) => {
    const { call } = calls.find(({ failed }) => !failed) ?? calls[0] ?? {};
    if (call?.type !== "http") return [];
    const { method, ending } = call;
    const path = pathOf(call.url);
    const slug = snakeCase(`${method.toLowerCase()} ${path}`);
    const name = taken.has(slug) ? `${slug}_${taken.size}` : slug;
    taken.add(name);
    const status = ending.status !== undefined && ending.status < 300 ? ending.status : undefined;
    if (status && typeof ending.answer === "string")
      notes.add(`${method} ${path} answers with its text as a JSON string`);
    return [{ name, method, path, status, ...responsesOf(calls, method !== "GET") }];
  });
}

export function customSeed(
  calls: readonly Routed[],
  definitions: readonly ToolDefinition[],
  notes: Notes,
): Fields {
  const requests = calls.filter(({ call }) => call.type === "http");
  const hosts = calls.flatMap(({ call }) => (call.type === "http" ? new URL(call.url).hostname : []));
  const uses = groupBy(
    calls.filter(({ call }) => call.type === "tool"),
    addressOf,
  );
  const tools = uses.map((ofOne) => {
    const name = ofOne[0]?.label ?? "";
    return toolFrom(
      name,
      ofOne,
      definitions.find((one) => one.name === name),
      notes,
    );
  });
  const routes = routesFrom(requests, notes);
  for (const { name, response, responses } of [...tools, ...routes])
    if ((response ?? responses) === undefined)
      notes.add(`the trace has no answer of ${name}, so it gives { ok: true, id }`);
  return { hosts: [...new Set(hosts)], routes, tools };
}
