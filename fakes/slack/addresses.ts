// Every method and other address, and which door a request goes to.
import { type Failure, unsupported } from "../../world/failure.ts";
import type { CallContext } from "../contract/call-context.ts";
import type { Reply, Request } from "../contract/http.ts";
import type { Operation } from "../contract/operation.ts";
import { assistantMethods } from "./assistant.ts";
import { bookmarkMethods } from "./bookmarks.ts";
import { channelSettingMethods } from "./channel-settings.ts";
import { channelMethods } from "./channels.ts";
import { chatMethods } from "./chat.ts";
import { directMethods } from "./direct.ts";
import { editingMethods } from "./editing.ts";
import { answerDownload, answerUpload, DOWNLOAD_PATH, UPLOAD_PATH } from "./file-host.ts";
import { download, fileMethods } from "./files.ts";
import { historyMethods } from "./history.ts";
import { membershipMethods } from "./membership.ts";
import { pinMethods } from "./pins.ts";
import { refuseInText } from "./plain-text.ts";
import { reactionMethods } from "./reactions.ts";
import { RESPONSE_PATH, respond } from "./responses.ts";
import { schedulingMethods } from "./scheduling.ts";
import { searchMethods } from "./search.ts";
import { openConnection } from "./socket-mode.ts";
import { streamingMethods } from "./streaming.ts";
import { transfer, uploadMethods } from "./uploads.ts";
import { usergroupMethods } from "./usergroups.ts";
import { userMethods } from "./users.ts";
import { viewMethods } from "./views.ts";
import { answerResponse, answerWebhook, postByWebhook } from "./webhooks.ts";
import { answerMethod, refuseMethod } from "./wire.ts";
import { workspaceMethods } from "./workspace.ts";

const methods = new Map(
  [
    ...chatMethods,
    ...editingMethods,
    ...streamingMethods,
    ...schedulingMethods,
    ...historyMethods,
    ...channelMethods,
    ...channelSettingMethods,
    ...membershipMethods,
    ...directMethods,
    ...reactionMethods,
    ...pinMethods,
    ...bookmarkMethods,
    ...uploadMethods,
    ...fileMethods,
    ...searchMethods,
    ...viewMethods,
    ...assistantMethods,
    ...userMethods,
    ...usergroupMethods,
    ...workspaceMethods,
    openConnection,
  ].map((method) => [method.name, method]),
);

export const addresses: { address: string; operation: Operation }[] = [
  ...[...methods].map(([address, operation]) => ({ address, operation })),
  { address: "POST files.slack.com/upload/v1/…", operation: transfer },
  { address: "GET files.slack.com/files-pri/…", operation: download },
  { address: "POST hooks.slack.com/services/…", operation: postByWebhook },
  { address: "POST hooks.slack.com/actions/…", operation: respond },
  { address: "POST hooks.slack.com/commands/…", operation: respond },
];

const METHOD_PATH = /^\/api\/([a-z]+(?:\.\w+)+)$/i;
/** Response URLs and workflow triggers share the webhooks' host, and take other bodies. */
const OTHER_HOOKS = /^\/(actions|commands|app|triggers|workflows)\//;

function isHook({ host, path }: Request): boolean {
  return host === "hooks.slack.com" || path.startsWith("/services/");
}

export function ownsPath(path: string): boolean {
  return [METHOD_PATH, UPLOAD_PATH, DOWNLOAD_PATH].some((pattern) => pattern.test(path));
}

function describeUnknown(request: Request): string {
  const { method, host = "", path } = request;
  // The rest of a hook's path is its secret.
  const start = /^\/services\//.exec(path) ?? OTHER_HOOKS.exec(path) ?? (isHook(request) ? ["/"] : undefined);
  return `the Slack address ${method} ${host}${start ? `${start[0]}…` : path}`;
}

export function answer(request: Request, door: CallContext): Reply {
  const { method: verb, path } = request;
  const name = METHOD_PATH.exec(path)?.[1];
  const method = methods.get(name ?? "");
  if (method) return answerMethod(request, door, method);
  if (name) throw unsupported(`the Slack method ${name}`);

  const response = RESPONSE_PATH.exec(path)?.[1];
  if (verb === "POST" && response) return answerResponse(request, door, response);
  if (verb === "POST" && isHook(request) && !OTHER_HOOKS.test(path)) return answerWebhook(request, door);
  const uploaded = UPLOAD_PATH.exec(path)?.[1];
  if (uploaded && (verb === "POST" || verb === "PUT")) return answerUpload(request, door, uploaded);
  const wanted = DOWNLOAD_PATH.exec(path)?.[1];
  if (wanted && verb === "GET") return answerDownload(request, door, wanted);
  throw unsupported(describeUnknown(request));
}

export function refuse(failure: Failure, request: Request): Reply {
  return request.path.startsWith("/api/") ? refuseMethod(failure, request) : refuseInText(failure);
}
