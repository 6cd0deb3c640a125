// These error bodies were recorded from Linear. Its SDK picks the error's class by `extensions.type`.
import { STATUS_CODES } from "node:http";
import { type Failure, Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { json, type Reply, retryAfterHeader } from "../../contract/http.ts";
import { type RateLimits, withThrottleHeaders } from "./rate-limits.ts";

export function inputError(message: string, presentable: string): Refusal {
  return new Refusal({ reason: "refused", code: "INPUT_ERROR", message, details: presentable });
}

/** This refusal keeps the reference and the known names, so that a mistake in a seed can be explained. */
export class NotFound extends Refusal {
  constructor(
    readonly kind: { type: string; noun: string },
    readonly reference: string,
    readonly known: () => string[] = () => [],
  ) {
    super(inputError(`Entity not found: ${kind.type}`, `Could not find referenced ${kind.type}.`).failure);
  }
}

export function forbidden(presentable: string): Refusal {
  return new Refusal({ reason: "refused", code: "FORBIDDEN", message: "Forbidden", details: presentable });
}

export function conflict(entity: string, id: string): Refusal {
  const presentable = `Entity ${entity} with id ${id} already exists.`;
  return new Refusal({
    ...inputError(`conflict on insert of ${entity}`, presentable).failure,
    conflict: true,
  });
}

/** The rule that an argument broke, by the vendor's name for it, and the input that held the argument. */
interface Violation {
  constraint?: string;
  target?: Fields;
}

export function badArgument(field: string, message: string, violation?: Violation): Refusal {
  return new Refusal({ reason: "invalid", field, message, details: violation });
}

/** Formats a failure as one item of a GraphQL reply's `errors`. */
export function formatError(failure: Failure, limits: RateLimits): Fields {
  const { code, message, field } = failure;
  const isForbidden = code === "FORBIDDEN";
  const error = (text: string, type: string, extensions: Fields): Fields => ({
    message: text,
    extensions: { type, userError: type !== "internal error", ...extensions },
  });
  switch (failure.reason) {
    case "invalid": {
      const { constraint = "isValid", target } = (failure.details ?? {}) as Violation;
      const value = target?.[field ?? ""];
      return error("Argument Validation Error", "invalid input", {
        code: "INVALID_INPUT",
        userPresentableMessage: `${message}.`,
        validationErrors: [
          { target, value, property: field, children: [], constraints: { [constraint]: message } },
        ],
      });
    }
    case "refused":
    case "reject":
      return error(message ?? "The request was refused", isForbidden ? "forbidden" : "invalid input", {
        code: code ?? "INPUT_ERROR",
        statusCode: isForbidden ? 403 : 400,
        userPresentableMessage: failure.details,
      });
    case "unsupported":
      return error(message ?? "Unsupported", "feature not accessible", { code: "FAULTGATE_UNSUPPORTED" });
    case "rate_limit": {
      const standard = `Rate limit exceeded. Only ${limits.requests} requests are allowed per 1 hour.`;
      return error(message ?? standard, "ratelimited", { code: "RATELIMITED", statusCode: 429 });
    }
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

/** Builds the reply to a request that failed as a whole. Linear throttles with a 400, not a 429. */
export function formatRefusal(failure: Failure, now: number, limits: RateLimits): Reply {
  const { reason, retryAfter } = failure;
  const status = failure.status ?? (reason === "auth" ? 401 : 400);
  const error = formatError(failure, limits);
  const errors = [{ ...error, extensions: { ...(error.extensions as Fields), http: { status } } }];
  const reply = json(status, { errors }, retryAfterHeader(retryAfter));
  return reason === "rate_limit" ? withThrottleHeaders(reply, limits, now, retryAfter ?? 0) : reply;
}
