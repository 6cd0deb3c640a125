// A request is routed to the Web API, a webhook or the file host.
import { unsupported } from "../../../world/failure.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Reply, Request } from "../../contract/http.ts";
import { methods } from "../resources/index.ts";
import { RESPONSE_PATH } from "../resources/messages/responses.ts";
import { answerDownload, answerUpload, DOWNLOAD_PATH, UPLOAD_PATH } from "./file-host.ts";
import { answerResponse, answerWebhook } from "./hooks.ts";
import { answerMethod } from "./web-api.ts";

const METHOD_PATH = /^\/api\/([a-z]+(?:\.\w+)+)$/i;
/** Response URLs and workflow triggers share the webhooks' host, and take other bodies. */
const OTHER_HOOKS = /^\/(actions|commands|app|triggers|workflows)\//;

function isHook({ host, path }: Request): boolean {
  return host === "hooks.slack.com" || path.startsWith("/services/");
}

export function ownsPath(_method: string, path: string): boolean {
  return [METHOD_PATH, UPLOAD_PATH, DOWNLOAD_PATH].some((pattern) => pattern.test(path));
}

function describeUnknown(request: Request): string {
  const { method, host = "", path } = request;
  // Only the start of a hook's path is shown, because the rest is its secret.
  const start = /^\/services\//.exec(path) ?? OTHER_HOOKS.exec(path) ?? (isHook(request) ? ["/"] : undefined);
  return `the Slack address ${method} ${host}${start ? `${start[0]}…` : path}`;
}

export function answer(request: Request, context: CallContext): Reply {
  const { method: verb, path } = request;
  const name = METHOD_PATH.exec(path)?.[1];
  const method = methods.get(name ?? "");
  if (method) return answerMethod(request, context, method);
  if (name) throw unsupported(`the Slack method ${name}`);

  const response = RESPONSE_PATH.exec(path)?.[1];
  if (verb === "POST" && response) return answerResponse(request, context, response);
  if (verb === "POST" && isHook(request) && !OTHER_HOOKS.test(path)) return answerWebhook(request, context);
  const uploaded = UPLOAD_PATH.exec(path)?.[1];
  if (uploaded && (verb === "POST" || verb === "PUT")) return answerUpload(request, context, uploaded);
  const wanted = DOWNLOAD_PATH.exec(path)?.[1];
  if (wanted && verb === "GET") return answerDownload(request, context, wanted);
  throw unsupported(describeUnknown(request));
}
