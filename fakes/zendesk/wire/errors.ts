import { STATUS_CODES } from "node:http";
import { type Failure, Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { json, type Reply, type Request, retryAfterHeader } from "../../contract/http.ts";

const CALLS_PER_MINUTE = 700;
const MAX_BULK_SIZE = 100;

/** `body` replaces the default `{error, description}`. */
export function refused(status: number, code: string, message: string, body?: Fields): Refusal {
  return new Refusal({ reason: "refused", status, code, message, details: body });
}

/** Gives the row, or refuses the call with a 404 if there is none. */
export function or404<Row>(row: Row | undefined): Row {
  if (row !== undefined) return row;
  throw refused(404, "RecordNotFound", "Not found");
}

/** Creates a 422 that names one field, such as `Status: closed prevents ticket update`. */
export function recordInvalid(field: string, message: string, code = "InvalidValue"): Refusal {
  return new Refusal({ reason: "invalid", field, code, message });
}

export function parameterMissing(name: string): Refusal {
  return refused(400, "ParameterMissing", `Parameter ${name} is required`);
}

export function forbidden(): Refusal {
  const message =
    "You do not have access to this page. Please contact the account owner of this help desk for further help.";
  return refused(403, "Forbidden", message, { error: { title: "Forbidden", message } });
}

/** Both wordings are as recorded, down to the two spaces. */
export function validateBulkSize(items: readonly unknown[], wording?: string): void {
  if (items.length <= MAX_BULK_SIZE) return;
  if (wording) throw refused(400, "TooManyValues", wording);
  const description = `Parameter  cannot specify more than ${MAX_BULK_SIZE} values`;
  throw refused(400, "TooManyValues", description, {
    error: "TooManyValues",
    description,
    max_count: MAX_BULK_SIZE,
  });
}

/** Calls are not counted, so only a `rate_limit` fault uses up the allowance. */
export function rateHeaders(request: Request, blockedSeconds?: number): Record<string, string> {
  const remaining = blockedSeconds === undefined ? String(CALLS_PER_MINUTE - 1) : "0";
  return {
    "x-rate-limit": String(CALLS_PER_MINUTE),
    "x-rate-limit-remaining": remaining,
    "ratelimit-limit": String(CALLS_PER_MINUTE),
    "ratelimit-remaining": remaining,
    "ratelimit-reset": String(blockedSeconds ?? 60 - (Math.floor(request.receivedAt / 1000) % 60)),
  };
}

function invalidRecord({ status = 422, code, message, field = "base", details }: Failure): [number, unknown] {
  if (/^(page|per_page|page_size|sort_order)$/.test(field))
    return [400, { error: "InvalidPaginationParameter", description: message }];
  const rows = details ?? [
    { description: message ?? "The record was refused", error: code ?? "InvalidValue" },
  ];
  const description = "Record validation errors";
  return [status, { error: "RecordInvalid", description, details: { [field.replace(/\..*/, "")]: rows } }];
}

export function refuse(failure: Failure, request: Request): Reply {
  const { status, code, message, details, retryAfter } = failure;
  switch (failure.reason) {
    case "invalid":
    case "reject":
      return json(...invalidRecord(failure), rateHeaders(request));
    case "rate_limit": {
      const description = message ?? "Number of allowed API requests per minute exceeded";
      const headers = { ...retryAfterHeader(retryAfter), ...rateHeaders(request, retryAfter ?? 0) };
      return json(status ?? 429, { error: "APIRateLimitExceeded", description }, headers);
    }
    case "auth":
      return json(401, details ?? { error: "Couldn't authenticate you" });
    case "unsupported":
      // The status is not 501, which node-zendesk would take for success.
      return json(404, { error: "InvalidEndpoint", description: message });
    default: {
      const phrase = STATUS_CODES[status ?? 500] ?? "Error";
      return json(
        status ?? 500,
        details ?? { error: code ?? phrase.replaceAll(" ", ""), description: message ?? phrase },
        failure.reason === "refused" ? rateHeaders(request) : retryAfterHeader(retryAfter),
      );
    }
  }
}
