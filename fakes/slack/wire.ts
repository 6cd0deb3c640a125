// The Web API's door: how arguments arrive, and how results and failures leave.
import { isRecord } from "../../rules/match/values.ts";
import type { Failure } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { CallContext } from "../contract/call-context.ts";
import {
  checkFieldCount,
  credentialOf,
  formBody,
  json,
  jsonBody,
  mediaType,
  type Reply,
  type Request,
  retryAfterHeader,
} from "../contract/http.ts";
import { slackError } from "./arguments.ts";
import { FILE_HOST } from "./file-rows.ts";
import type { Method } from "./method.ts";
import { partsOf } from "./multipart.ts";
import { botScopes } from "./scopes.ts";
import { SOCKET_HOST } from "./socket-mode.ts";
import { admit } from "./tokens.ts";

const JSON_TYPE = "application/json";
const FORM_TYPE = "application/x-www-form-urlencoded";

/** Arguments that change nothing in a world of one workspace and one language. */
const IMMATERIAL = new Set(["team_id", "pretty", "as_user", "include_locale", "include_labels"]);

function bodyOf(request: Request): Fields {
  const type = mediaType(request);
  if (type === "multipart/form-data")
    return Object.fromEntries(partsOf(request).map(({ name, bytes }) => [name, bytes.toString()]));
  const body = type === JSON_TYPE ? (jsonBody(request) ?? {}) : formBody(request);
  if (!isRecord(body)) throw slackError("json_not_object");
  return body;
}

/** Slack takes a token from the header or from a form, and never from JSON or the query. */
function tokenOf(request: Request, body: Fields, door: CallContext): string | undefined {
  const inBody = typeof body.token === "string" ? body.token : undefined;
  const token = credentialOf(request, "Bearer") ?? (mediaType(request) === JSON_TYPE ? undefined : inBody);
  const misplaced = inBody ?? request.query.get("token") ?? undefined;
  if (token || !misplaced) return token;
  door.warn("Slack does not read a token from a query or a JSON body; send it as Authorization: Bearer");
  return door.auth === "strict" ? undefined : misplaced;
}

function inputOf(request: Request, body: Fields, method: Method, door: CallContext): Fields {
  if (method.formOnly && mediaType(request) === JSON_TYPE && Object.keys(body).length > 0) {
    door.warn(
      `Slack's ${method.name} was sent a JSON body: the fake read it, but Slack may ignore it; send a form`,
    );
  }
  const input: Fields = {};
  const given = [...request.query, ...Object.entries(body)];
  checkFieldCount(given.length);
  for (const [name, value] of given) {
    if (name === "token" || value === null) continue;
    // A credential, so only its presence goes on.
    if (name === "action_token") input.has_action_token = value !== "";
    else if (method.arguments.has(name)) input[name] = value;
    else if (method.arguments.size > 0 && !IMMATERIAL.has(name) && /^\w{1,40}$/.test(name))
      door.warn(`the fake of Slack's ${method.name} has no argument "${name}", and ignored it`);
  }
  if (method.arguments.has("received_at")) input.received_at = request.receivedAt;
  return input;
}

function charsetWarning(request: Request): string | undefined {
  const hasCharset = /charset=/i.test(request.headers["content-type"] ?? "");
  // The second is from memory.
  if (hasCharset) return mediaType(request) === FORM_TYPE ? "superfluous_charset" : undefined;
  return mediaType(request) === JSON_TYPE ? "missing_charset" : undefined;
}

function reply(request: Request, body: Fields, status: number, headers: Record<string, string>): Reply {
  const all = { "x-slack-req-id": request.receivedAt.toString(16).padStart(32, "0"), ...headers };
  const warnings = [body.warning, charsetWarning(request)].filter(Boolean);
  if (warnings.length === 0) return json(status, body, all);
  const response_metadata = { ...(body.response_metadata as Fields | undefined), warnings };
  return json(status, { ...body, warning: warnings.join(), response_metadata }, all);
}

/** A client that came by base URL may have no proxy, so its links to files and sockets must lead back the same way. */
function withLocalLinks(answer: Reply, origin: string): Reply {
  const links = new RegExp(`("(?:upload_url|url_private|url_private_download)":")${FILE_HOST}`, "g");
  const body = String(answer.body)
    .replace(links, (_link, key: string) => key + origin)
    .replace(`"url":"${SOCKET_HOST}`, `"url":"${origin.replace(/^http/, "ws")}`);
  return { ...answer, body };
}

const headerTexts = new WeakMap<readonly string[], string>();

/** Every reply lists some forty scopes. */
function joined(scopes: readonly string[]): string {
  if (!headerTexts.has(scopes)) headerTexts.set(scopes, scopes.join());
  return headerTexts.get(scopes) as string;
}

export function answerMethod(request: Request, door: CallContext, method: Method): Reply {
  const body = bodyOf(request);
  const { actor, refusal } = admit(door, tokenOf(request, body, door), method);
  const input = inputOf(request, body, method, door);
  const result = door.call(method, actor ? { ...input, actor } : input, refusal);
  const answer = reply(request, { ok: true, ...result }, 200, {
    "x-oauth-scopes": joined(botScopes(door.tables)) + (actor ? ",search:read" : ""),
    ...(method.scopes ? { "x-accepted-oauth-scopes": joined(method.scopes) } : {}),
  });
  return request.host === undefined ? withLocalLinks(answer, request.origin) : answer;
}

const INVALID: Record<string, string> = {
  blocks: "invalid_blocks_format",
  attachments: "invalid_attachments",
  metadata: "invalid_metadata_format",
  chunks: "invalid_chunks",
  profile: "invalid_profile",
};

function invalidCode(field = ""): string {
  const [argument = "", inside] = field.split(".");
  if (argument === "blocks" && inside !== undefined) return "invalid_blocks";
  return INVALID[argument] ?? "invalid_arguments";
}

export function refuseMethod(failure: Failure, request: Request): Reply {
  const { status, code, message } = failure;
  const explained = message === undefined ? {} : { response_metadata: { messages: [`[ERROR] ${message}`] } };
  const failed = (error: string, httpStatus = 200, extra: Fields = {}): Reply =>
    reply(
      request,
      { ok: false, error, ...extra, ...explained },
      httpStatus,
      retryAfterHeader(failure.retryAfter),
    );
  switch (failure.reason) {
    case "refused":
      return failed(code ?? "fatal_error", 200, failure.details as Fields | undefined);
    case "invalid":
      return failed(invalidCode(failure.field));
    case "unsupported":
      // A 200, since the Node SDK would retry any other status for half an hour.
      return failed("unknown_method", 200, { req_method: request.path.replace(/^\/api\//, "") });
    case "reject":
      return failed(code ?? "restricted_action", status);
    case "auth":
      return failed("token_revoked");
    case "rate_limit":
      return failed("ratelimited", status ?? 429);
    case "error":
      return failed(code ?? (status === 504 ? "request_timeout" : "internal_error"), status);
  }
}
