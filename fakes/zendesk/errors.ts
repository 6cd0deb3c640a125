import { STATUS_CODES } from "node:http";
import { type Failure, Refusal } from "../../world/failure.ts";
import { json, type Reply, retryAfterHeader } from "../http.ts";

export function found<Row>(row: Row | undefined): Row {
  if (row !== undefined) return row;
  throw new Refusal({ reason: "refused", status: 404, code: "RecordNotFound", message: "Not found" });
}

/** A 422 that names one field, such as `Status: closed prevents ticket update`. */
export function recordInvalid(field: string, message: string, code = "InvalidValue"): Refusal {
  return new Refusal({ reason: "invalid", field, code, message });
}

export function refuse(failure: Failure): Reply {
  const { status, code, message } = failure;
  const headers = retryAfterHeader(failure.retryAfter);
  switch (failure.reason) {
    case "invalid":
    case "reject": {
      const field = failure.field?.replace(/\..*/, "") ?? "base";
      const details = {
        [field]: [{ description: message ?? "The record was refused", error: code ?? "InvalidValue" }],
      };
      return json(status ?? 422, {
        error: "RecordInvalid",
        description: "Record validation errors",
        details,
      });
    }
    case "rate_limit": {
      const description = message ?? "Number of allowed API requests per minute exceeded";
      const limits = {
        "x-rate-limit": "700",
        "x-rate-limit-remaining": "0",
        "ratelimit-limit": "700",
        "ratelimit-remaining": "0",
      };
      const reset = { "ratelimit-reset": String(failure.retryAfter) };
      return json(
        status ?? 429,
        { error: "APIRateLimitExceeded", description },
        { ...headers, ...limits, ...reset },
      );
    }
    case "auth":
      return json(401, { error: "Couldn't authenticate you" });
    case "unsupported":
      // Not a 501, which node-zendesk would take for success.
      return json(404, { error: "InvalidEndpoint", description: message });
    default: {
      const phrase = STATUS_CODES[status ?? 500] ?? "Error";
      return json(
        status ?? 500,
        { error: code ?? phrase.replaceAll(" ", ""), description: message ?? phrase },
        headers,
      );
    }
  }
}
