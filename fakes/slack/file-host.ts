// The door at files.slack.com, where bytes come and go.

import type { CallContext } from "../contract/call-context.ts";
import { credentialOf, mediaType, type Reply, type Request } from "../contract/http.ts";
import { download } from "./files.ts";
import { partsOf } from "./multipart.ts";
import { plainText } from "./plain-text.ts";
import { admit } from "./tokens.ts";
import { transfer } from "./uploads.ts";

export const UPLOAD_PATH = /^\/upload\/v1\/([^/]+)$/;
export const DOWNLOAD_PATH = /^\/files-pri\/[^/-]+-([^/]+)\/./;

/** The Python SDK sends the bytes bare and with no token. The Node SDK wraps them in a form. */
function bytesIn(request: Request): Buffer {
  if (mediaType(request) !== "multipart/form-data") return request.body;
  const parts = partsOf(request);
  return (parts.find(({ isFile }) => isFile) ?? parts.at(-1))?.bytes ?? Buffer.alloc(0);
}

export function answerUpload(request: Request, door: CallContext, file: string): Reply {
  const { size } = door.call(transfer, { file, base64: bytesIn(request).toString("base64") });
  return plainText(200, `OK - ${size}`);
}

export function answerDownload(request: Request, door: CallContext, file: string): Reply {
  const token = credentialOf(request, "Bearer");
  const { actor, refusal } = admit(door, token, { scopes: ["files:read"] });
  if (!token && !refusal)
    door.warn("a Slack file was fetched with no Bearer token, which Slack does not allow");
  const { mimetype, base64 } = door.call(download, actor ? { file, actor } : { file }, refusal);
  return { status: 200, headers: { "content-type": mimetype }, body: Buffer.from(base64, "base64") };
}
