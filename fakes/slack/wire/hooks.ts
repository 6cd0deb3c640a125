// These handlers serve hooks.slack.com. The secret in an address is dropped here, so it never reaches the journal.
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { formBody, jsonBody, type Reply, type Request } from "../../contract/http.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import { respond, responseFields } from "../resources/messages/responses.ts";
import { postByWebhook, webhookFields } from "../resources/messages/webhooks.ts";
import { slackError } from "./errors.ts";
import { textReply } from "./replies.ts";

/** Reads JSON under any content type, because `curl -d` labels it as a form. */
function parsePayload(request: Request): Fields {
  const wrapped = /^\s*\{/.test(request.body.toString("latin1", 0, 64))
    ? undefined
    : formBody(request).payload;
  const payload = jsonBody(wrapped === undefined ? request : { ...request, body: Buffer.from(wrapped) });
  if (!isRecord(payload)) throw slackError("invalid_payload");
  return payload;
}

function parseInput(request: Request, context: CallContext, known: object): Fields {
  const input: Fields = {};
  for (const [name, value] of Object.entries(parsePayload(request))) {
    if (value === null) continue;
    if (Object.hasOwn(known, name)) input[name] = value;
    else if (/^\w{1,40}$/.test(name))
      context.warn(`the fake of Slack's webhooks has no field "${name}", and ignored it`);
  }
  return input;
}

export function answerWebhook(request: Request, context: CallContext): Reply {
  const webhook = /^\/services\/[^/]+\/([^/]+)\/[^/]/.exec(request.path)?.[1];
  context.call(postByWebhook, withoutUndefined({ webhook, ...parseInput(request, context, webhookFields) }));
  return textReply(200, "ok");
}

export function answerResponse(request: Request, context: CallContext, response: string): Reply {
  context.call(respond, { response, ...parseInput(request, context, responseFields) });
  return textReply(200, "ok");
}
