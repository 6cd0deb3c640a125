import type { Request } from "../contract/http.ts";
import { multipartOf } from "../shared/multipart.ts";
import { slackError } from "./arguments.ts";

export interface Part {
  name: string;
  isFile: boolean;
  bytes: Buffer;
}

export function partsOf(request: Request): Part[] {
  const parts = multipartOf(request);
  if (!parts) throw slackError("invalid_form_data");
  return parts.map(({ name = "", filename, arrayBuffer }) => ({
    name,
    isFile: filename !== undefined,
    bytes: Buffer.from(arrayBuffer),
  }));
}
