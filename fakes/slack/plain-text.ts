// Webhooks and the file host answer in plain text, with real statuses.
import type { Failure } from "../../world/failure.ts";
import { type Reply, retryAfterHeader } from "../contract/http.ts";

export function plainText(status: number, body: string, headers: Record<string, string> = {}): Reply {
  return { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers }, body };
}

/** From memory. Any other refusal is a 400. */
const STATUSES: Record<string, number> = {
  not_authed: 403,
  invalid_auth: 403,
  missing_scope: 403,
  channel_not_found: 404,
  expired_url: 404,
  used_url: 404,
  file_not_found: 404,
  file_deleted: 404,
  channel_is_archived: 410,
};

export function refuseInText({ reason, status, code, message, field, retryAfter }: Failure): Reply {
  switch (reason) {
    case "refused":
      if (code === "invalid_json") return plainText(400, "invalid_payload");
      return plainText(STATUSES[code ?? ""] ?? 400, code ?? "invalid_payload");
    case "invalid":
      return plainText(400, field?.startsWith("blocks") ? "invalid_blocks" : "invalid_payload");
    case "unsupported":
      return plainText(404, message ?? "no_service");
    case "reject":
      return plainText(status ?? 403, code ?? "action_prohibited");
    case "auth":
      return plainText(403, "invalid_token");
    case "rate_limit":
      return plainText(status ?? 429, "rate_limited", retryAfterHeader(retryAfter));
    case "error":
      return plainText(status ?? 500, code ?? "rollup_error", retryAfterHeader(retryAfter));
  }
}
