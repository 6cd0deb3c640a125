// How arguments arrive and how failures leave.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/entry.ts";
import { type Failure, Refusal, unsupported } from "../../world/failure.ts";
import { formBody, json, jsonBody, mediaType, type Reply, type Request, retryAfterHeader } from "../http.ts";
import type { Door } from "../service.ts";

/** Slack's reference lists no JSON support for these. That it ignores the body is from memory. */
const FORM_ONLY = ["conversations.list", "conversations.info", "conversations.replies", "users.info"];

export const flag = z.union([z.boolean(), z.stringbool(), z.number().transform(Boolean)]).optional();

/** In a form, a structure comes as JSON text. */
export function structured<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => {
    if (typeof value !== "string") return value;
    try {
      return value === "" ? undefined : JSON.parse(value);
    } catch {
      return value;
    }
  }, schema.optional());
}

export function slackError(code: string): Refusal {
  return new Refusal({ reason: "refused", code });
}

export function argumentsOf(request: Request, method: string, door: Door): Fields {
  const type = mediaType(request);
  if (type.startsWith("multipart/")) throw unsupported(`a multipart body for the Slack method ${method}`);
  const body = type === "application/json" ? (jsonBody(request) ?? {}) : formBody(request);
  if (!isRecord(body)) throw slackError("json_not_object");
  if (type === "application/json" && Object.keys(body).length > 0 && FORM_ONLY.includes(method)) {
    door.warn(
      `Slack's ${method} was sent a JSON body: the fake read it, but Slack may ignore it; send a form`,
    );
  }
  const given = Object.entries({ ...Object.fromEntries(request.query), ...body });
  return Object.fromEntries(given.filter(([name, value]) => name !== "token" && value !== null));
}

export function reply(
  request: Request,
  body: Fields,
  status = 200,
  headers: Record<string, string> = {},
): Reply {
  if (request.headers["content-type"]?.trim().toLowerCase() !== "application/json")
    return json(status, body, headers);
  const response_metadata = {
    ...(body.response_metadata as Fields | undefined),
    warnings: ["missing_charset"],
  };
  return json(status, { ...body, warning: "missing_charset", response_metadata }, headers);
}

const INVALID: Record<string, string> = {
  blocks: "invalid_blocks_format",
  attachments: "invalid_attachments",
  metadata: "invalid_metadata_format",
};

export function refuse(failure: Failure, request: Request): Reply {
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
      return failed(code ?? "fatal_error");
    case "invalid":
      return failed(INVALID[failure.field ?? ""] ?? "invalid_arguments");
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
