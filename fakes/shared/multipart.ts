import { MIMEType } from "node:util";
import { MultipartParseError, type MultipartPart, parseMultipart } from "@remix-run/multipart-parser";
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

/** Gives the parts of a multipart body (RFC 7578), or nothing if it is malformed. */
export function multipartOf({
  headers,
  body,
}: Pick<Request, "headers" | "body">): MultipartPart[] | undefined {
  const boundary = typeParameter(headers["content-type"] ?? "", "boundary");
  if (!boundary) return undefined;
  const parts: MultipartPart[] = [];
  try {
    for (const part of parseMultipart(body, { boundary, ...NO_LIMITS })) checkFieldCount(parts.push(part));
  } catch (error) {
    if (error instanceof MultipartParseError) return undefined;
    throw error;
  }
  return parts;
}
