import { checkFieldCount, type Request } from "../contract/http.ts";
import { slackError } from "./arguments.ts";

export interface Part {
  name: string;
  isFile: boolean;
  bytes: Buffer;
}

/** The parts of a `multipart/form-data` body (RFC 7578). Node's own parser is asynchronous. */
export function partsOf({ headers, body }: Request): Part[] {
  const [, quoted, bare] = /boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(headers["content-type"] ?? "") ?? [];
  const boundary = `--${quoted ?? bare}`;
  const parts: Part[] = [];
  let at = body.indexOf(boundary);
  if (at < 0) throw slackError("invalid_form_data");
  for (;;) {
    const start = at + boundary.length;
    if (body.toString("latin1", start, start + 2) === "--") return parts;
    const blank = body.indexOf("\r\n\r\n", start);
    const end = body.indexOf(`\r\n${boundary}`, start);
    if (blank < 0 || end < blank) throw slackError("invalid_form_data");
    const head = body.toString("utf8", start, blank);
    parts.push({
      name: /;\s*name="?([^";\r\n]*)/i.exec(head)?.[1] ?? "",
      isFile: /;\s*filename\*?=/i.test(head),
      bytes: body.subarray(blank + 4, end),
    });
    checkFieldCount(parts.length);
    at = end + 2;
  }
}
