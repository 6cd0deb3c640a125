// The Web API replies in JSON. Webhooks and the file host reply in plain text.
import type { Fields } from "../../../world/journal/entry.ts";
import { json, mediaType, type Reply, type Request } from "../../contract/http.ts";

export const JSON_TYPE = "application/json";
const FORM_TYPE = "application/x-www-form-urlencoded";

function charsetWarning(request: Request): string | undefined {
  const hasCharset = /charset=/i.test(request.headers["content-type"] ?? "");
  // The second of these warnings is from memory.
  if (hasCharset) return mediaType(request) === FORM_TYPE ? "superfluous_charset" : undefined;
  return mediaType(request) === JSON_TYPE ? "missing_charset" : undefined;
}

/** Slack lists a reply's warnings in two places. They are added to `body` itself. */
export function apiReply(request: Request, body: Fields, status: number, headers: Reply["headers"]): Reply {
  const warnings = [body.warning, charsetWarning(request)].filter(Boolean);
  if (warnings.length > 0) {
    body.warning = warnings.join();
    body.response_metadata = Object.assign({}, body.response_metadata, { warnings });
  }
  const requestId = String(request.receivedAt).padStart(32, "0");
  return json(status, body, { "x-slack-req-id": requestId, ...headers });
}

export function textReply(status: number, body: string, headers: Record<string, string> = {}): Reply {
  return { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers }, body };
}
