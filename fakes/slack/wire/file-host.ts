// These handlers serve files.slack.com, where the bytes of files are uploaded and downloaded.
import type { CallContext } from "../../contract/call-context.ts";
import { credentialOf, mediaType, type Reply, type Request } from "../../contract/http.ts";
import { download } from "../resources/files/methods.ts";
import { transfer } from "../resources/files/uploads.ts";
import { authorize } from "./auth.ts";
import { textReply } from "./replies.ts";
import { parseParts } from "./web-api.ts";

export const UPLOAD_PATH = /^\/upload\/v1\/([^/]+)$/;
export const DOWNLOAD_PATH = /^\/files-pri\/[^/-]+-([^/]+)\/./;

/** The Python SDK sends the bytes bare and with no token. The Node SDK wraps them in a form. */
function readUpload(request: Request): Buffer {
  if (mediaType(request) !== "multipart/form-data") return request.body;
  const parts = parseParts(request);
  return (parts.find(({ isFile }) => isFile) ?? parts.at(-1))?.bytes ?? Buffer.alloc(0);
}

export function answerUpload(request: Request, context: CallContext, file: string): Reply {
  const { size } = context.call(transfer, { file, base64: readUpload(request).toString("base64") });
  return textReply(200, `OK - ${size}`);
}

export function answerDownload(request: Request, context: CallContext, file: string): Reply {
  const token = credentialOf(request, "Bearer");
  const { actor, refusal } = authorize(context, token, { scopes: ["files:read"] });
  if (!token && !refusal)
    context.warn("a Slack file was fetched with no Bearer token, which Slack does not allow");
  const { mimetype, base64 } = context.call(download, actor ? { file, actor } : { file }, refusal);
  return { status: 200, headers: { "content-type": mimetype }, body: Buffer.from(base64, "base64") };
}
