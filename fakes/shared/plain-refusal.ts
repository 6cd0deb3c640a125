import { STATUS_CODES } from "node:http";
import type { Failure } from "../../world/failure.ts";
import { json, type Reply, retryAfterHeader } from "../contract/http.ts";

const DEFAULTS: Record<Failure["reason"], [status: number, code: string]> = {
  refused: [422, "rejected"],
  invalid: [400, "invalid_request"],
  unsupported: [404, "unsupported"],
  error: [500, "server_error"],
  rate_limit: [429, "rate_limited"],
  reject: [422, "rejected"],
  auth: [401, "unauthorized"],
};

/** Formats a failure as `{error: {code, message}}`, for a service with no error shape of its own. */
export function plainRefusal(failure: Failure): Reply {
  const [defaultStatus, defaultCode] = DEFAULTS[failure.reason];
  const { status = defaultStatus, code = defaultCode, message = STATUS_CODES[status] } = failure;
  return json(status, { error: { code, message } }, retryAfterHeader(failure.retryAfter));
}
