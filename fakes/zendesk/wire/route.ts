// A route is a thin binding: it turns a request into one operation's input, and its result into a reply.

import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { describeRequest, json, type Reply, type Request } from "../../contract/http.ts";
import type { Operation } from "../../contract/operation.ts";
import { type Params, Router } from "../../shared/router.ts";
import { type Access, callerOf } from "./auth.ts";
import { rateHeaders } from "./errors.ts";
import { Exchange } from "./exchange.ts";

export const API = "/api/v2";

interface Binding<Output> {
  /** The path's parameters are added, under their own names. */
  input?(exchange: Exchange): Fields;
  reply(output: Output, exchange: Exchange): Reply;
  /** `agents` unless given. On the other routes, the input says who is calling. */
  access?: Access;
  forgivesBadCredentials?: boolean;
  /** What the path starts with, if not `/api/v2`. */
  base?: string;
}

export interface Route extends Binding<unknown> {
  method: string;
  path: string;
  operation: Operation;
}

/** `addresses` are such as "GET /tickets/:ticket_id". */
export function route<Output>(
  addresses: string | readonly string[],
  operation: Operation<unknown, Output>,
  binding: Binding<Output>,
): Route[] {
  return [addresses].flat().map((address) => {
    const [method = "", path = ""] = address.split(" ");
    return { ...binding, method, path: (binding.base ?? API) + path, operation };
  });
}

export function ok(body: Fields): Reply {
  return json(200, body);
}

export function noContent(): Reply {
  return { status: 204, headers: {}, body: "" };
}

export function addressOf({ method, path }: Route): string {
  return `${method} ${path.replace(/:(\w+)/g, "{$1}")}`;
}

/** Routes of their own at the vendor. Taking one for an id would answer "not found" for what is not supported. */
const NOT_IDS =
  /^(\w+_many|active|assignable|attachments|autocomplete|categories|ccd|compact|count|definitions|groups|labels|logout|new|open|preview|received|recent|reorder|request_create|search|shared|solved|test|check_host_mapping)$/;
const LOCALE = /^[a-z]{2,3}(-[a-z\d]{2,8})*$/i;

function unknownRoute(request: Request): never {
  throw unsupported(`the Zendesk route ${describeRequest(request)}`);
}

function answer(matched: Route, http: Request, door: CallContext, params: Params): Reply {
  if (Object.values(params).some((value) => NOT_IDS.test(value)) || !LOCALE.test(params.locale ?? "en"))
    unknownRoute(http);
  const { refusal, ...caller } = callerOf(
    http,
    door,
    matched.access ?? "agents",
    matched.forgivesBadCredentials,
  );
  const exchange = new Exchange(http, door);
  const input: Fields = Object.assign({}, refusal ? undefined : matched.input?.(exchange), params, caller);
  const reply = matched.reply(door.call(matched.operation, input, refusal), exchange);
  const headers = Object.assign(rateHeaders(http), exchange.finish(addressOf(matched)), reply.headers);
  return { ...reply, headers };
}

/** The router is built at the first request, so a world that never calls Zendesk does not pay for it. */
export function answerer(routes: readonly Route[]): (request: Request, door: CallContext) => Reply {
  let router: Router | undefined;
  return (request, door) => {
    router ??= new Router(routes.map((bound) => ({ ...bound, answer: (...args) => answer(bound, ...args) })));
    const match = router.find(request.method, request.path.replace(/\.json$/, "")) ?? unknownRoute(request);
    return match.route.answer(request, door, match.params);
  };
}
