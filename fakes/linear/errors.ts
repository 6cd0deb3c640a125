// Error bodies as recorded from the vendor. Its SDK picks the error's class by `extensions.type`.
import { STATUS_CODES } from "node:http";
import type { Fields } from "../../world/entry.ts";
import { type Failure, Refusal } from "../../world/failure.ts";
import { json, type Reply, retryAfterHeader } from "../http.ts";

export function inputError(message: string, presentable: string): Refusal {
  return new Refusal({ reason: "refused", code: "INPUT_ERROR", message, details: presentable });
}

export function notFound(entity: string): never {
  throw inputError(`Entity not found: ${entity}`, `Could not find referenced ${entity}.`);
}

export function conflict(entity: string, id: string): Refusal {
  const { failure } = inputError(
    `conflict on insert of ${entity}`,
    `Entity ${entity} with id ${id} already exists.`,
  );
  return new Refusal({ ...failure, conflict: true });
}

export function badArgument(field: string, message: string): Refusal {
  return new Refusal({ reason: "invalid", field, message });
}

/** One item of `errors`. */
export function errorOf(failure: Failure): Fields {
  const { code, message, field } = failure;
  const error = (text: string, type: string, extensions: Fields): Fields => ({
    message: text,
    extensions: { type, userError: type !== "internal error", ...extensions },
  });
  switch (failure.reason) {
    case "invalid":
      return error("Argument Validation Error", "invalid input", {
        code: "INVALID_INPUT",
        userPresentableMessage: `${message}.`,
        validationErrors: [{ property: field, children: [], constraints: { isValid: message } }],
      });
    case "refused":
    case "reject":
      return error(message ?? "The request was refused", "invalid input", {
        code: code ?? "INPUT_ERROR",
        statusCode: 400,
        userPresentableMessage: failure.details,
      });
    case "unsupported":
      return error(message ?? "Unsupported", "feature not accessible", { code: "FAULTGATE_UNSUPPORTED" });
    case "rate_limit":
      return error(
        message ?? "Rate limit exceeded. Only 2500 requests are allowed per 1 hour.",
        "ratelimited",
        {
          code: "RATELIMITED",
          statusCode: 429,
        },
      );
    case "auth":
      return error("Authentication required, not authenticated", "authentication error", {
        code: "AUTHENTICATION_ERROR",
        statusCode: 401,
        userPresentableMessage: "You need to authenticate to access this operation.",
        meta: {},
      });
    case "error":
      return error(message ?? STATUS_CODES[failure.status ?? 500] ?? "Error", "internal error", {
        code: code ?? "INTERNAL_SERVER_ERROR",
      });
  }
}

/** For a request that failed as a whole. Note that the vendor throttles with a 400. */
export function refuse(failure: Failure, now: number): Reply {
  const status = failure.status ?? (failure.reason === "auth" ? 401 : 400);
  const error = errorOf(failure);
  const limits = failure.reason === "rate_limit" && {
    "x-ratelimit-requests-limit": "2500",
    "x-ratelimit-requests-remaining": "0",
    "x-ratelimit-requests-reset": String(now + 1000 * (failure.retryAfter ?? 0)),
  };
  const errors = [{ ...error, extensions: { ...(error.extensions as Fields), http: { status } } }];
  return json(status, { errors }, { ...retryAfterHeader(failure.retryAfter), ...(limits || {}) });
}
