import { MIMEType } from "node:util";
import { MultipartParseError, parseMultipart } from "@remix-run/multipart-parser";
import { checkFieldCount, type Request } from "../contract/http.ts";

/** The gateway has limited the whole body already. */
const NO_LIMITS = {
  maxFileSize: Number.POSITIVE_INFINITY,
  maxTotalSize: Number.POSITIVE_INFINITY,
  maxParts: Number.POSITIVE_INFINITY,
};

/** Gives nothing if the content type is malformed or lacks the parameter. */
export function typeParameter(contentType: string, name: "boundary" | "charset"): string | undefined {
  try {
    return new MIMEType(contentType).params.get(name) ?? undefined;
  } catch {
    return undefined;
  }
}

export interface Part {
  name: string;
  isFile: boolean;
  headers: Record<string, string>;
  bytes: Buffer;
}

function fromLatin1(text = ""): string {
  return Buffer.from(text, "latin1").toString();
}

/** Gives the parts of a multipart body (RFC 7578), or nothing if it is malformed. */
export function parseMultipartBody({ headers, body }: Pick<Request, "headers" | "body">): Part[] | undefined {
  const boundary = typeParameter(headers["content-type"] ?? "", "boundary");
  if (!boundary || body.length === 0) return undefined;
  // The parser throws on a file name that is not UTF-8, so it is given each byte as a character.
  const transcoded = Buffer.from(body.toString("latin1").trimEnd());
  const parts: Part[] = [];
  try {
    for (const part of parseMultipart(transcoded, { boundary, ...NO_LIMITS })) {
      const fields = Object.entries(part.headers).map(([name, value]) => [name, fromLatin1(value)]);
      parts.push({
        name: fromLatin1(part.name),
        isFile: part.filename !== undefined,
        headers: Object.fromEntries(fields),
        bytes: Buffer.from(Buffer.from(part.arrayBuffer).toString(), "latin1"),
      });
      checkFieldCount(parts.length);
    }
  } catch (error) {
    if (error instanceof MultipartParseError) return undefined;
    throw error;
  }
  return parts;
}
