// The body of a request for an upstream. The user's server judges it, so nothing here refuses one for its form.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { mediaType, type Request } from "../../fakes/contract/http.ts";
import { bodyOf } from "../../fakes/shared/request-fields.ts";

const TEXTUAL = /^text\/|json|xml|x-www-form-urlencoded/;

/** Text in whatever encoding its type names, or nothing for bytes that are not text. */
function decoded(bytes: Buffer, contentType: string): string {
  if (!TEXTUAL.test(contentType.toLowerCase())) return isUtf8(bytes) ? bytes.toString() : "";
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

/** A part's headers, which hold its file name, and its content if that is text. */
function textOfPart(part: string): string {
  const [head = "", ...rest] = part.split("\r\n\r\n");
  const type = /^content-type:\s*(.*)/im.exec(head)?.[1] ?? (/filename/i.test(head) ? "" : "text/plain");
  const content = decoded(Buffer.from(rest.join("\r\n\r\n"), "latin1"), type);
  return `${Buffer.from(head, "latin1")}\n${content}`.trim();
}

/** What can be read of a body that is not UTF-8 as a whole, so that the checks see it. */
function textIn(request: Request): string {
  const type = request.headers["content-type"] ?? "";
  const [, quoted, boundary = quoted] = /boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(type) ?? [];
  if (!boundary || !mediaType(request).startsWith("multipart/")) return decoded(request.body, type);
  const parts = `\r\n${request.body.toString("latin1")}`.split(`\r\n--${boundary}`);
  return parts
    .slice(1)
    .filter((part) => !part.startsWith("--"))
    .map(textOfPart)
    .join("\n");
}

export function recordedBody(request: Request): unknown {
  const { body } = request;
  if (!isUtf8(body)) {
    const text = textIn(request);
    return {
      bytes: body.length,
      sha256: createHash("sha256").update(body).digest("hex"),
      ...(text && { text }),
    };
  }
  try {
    return bodyOf(request);
  } catch {
    return body.toString();
  }
}
