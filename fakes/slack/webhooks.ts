// Incoming webhooks. Any address works, and its secret goes no further than this door.
import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { first } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import type { CallContext } from "../contract/call-context.ts";
import { formBody, jsonBody, type Reply, type Request } from "../contract/http.ts";
import { defineOperation } from "../contract/operation.ts";
import { channelNamed, findChannel, isDirect } from "./access.ts";
import { slackError } from "./arguments.ts";
import { authorFields, authorOf, checkedContent, contentFields, threadFields } from "./content.ts";
import { post, posted } from "./messages.ts";
import { plainText } from "./plain-text.ts";
import { respond, responseFields } from "./responses.ts";
import { botId, type Channel, channels, settingsOf } from "./tables.ts";

/** An app's webhook has one channel. Only a legacy one lets a post choose, and an unseeded one may be either. */
function channelOf(tx: Tx, webhook: string | undefined, asked: string | undefined): Channel | undefined {
  const { webhooks = [] } = settingsOf(tx);
  const seeded = webhooks.find(({ id }) => id === webhook) ?? webhooks.find(({ id }) => id === undefined);
  if (seeded) {
    if (asked && findChannel(tx, asked)?.id !== seeded.channel)
      tx.warn(`a Slack webhook ignored the channel "${asked}": it posts only to its own`);
    return tx.get(channels, seeded.channel);
  }
  if (asked) {
    tx.warn("a Slack webhook was given a channel: the fake obeyed, but only a legacy webhook does");
    return findChannel(tx, asked);
  }
  const usual = channelNamed(tx, "general") ?? first(tx.scan(channels, "position"), (one) => !isDirect(one));
  if (usual && tx.count(channels) > 1)
    tx.warn(`a Slack webhook posted to #${usual.name}; seed.slack.webhooks can give it another channel`);
  return usual;
}

const fields = { channel: z.string().optional(), ...contentFields, ...threadFields, ...authorFields };

export const postByWebhook = defineOperation({
  id: "slack.webhook.post",
  writes: true,
  source: "documentation",
  unverified: [
    "The statuses of its refusals, the form field payload and the subtype bot_message are from memory.",
    "It takes a username and an icon, as a legacy webhook does.",
  ],
  target: ["webhook"],
  effects: [posted],
  input: z.object({ webhook: z.string().optional(), ...fields }),
  run(tx, input) {
    const channel = channelOf(tx, input.webhook, input.channel);
    if (!channel) throw slackError("channel_not_found");
    if (channel.is_archived) throw slackError("channel_is_archived");
    const { thread_ts, reply_broadcast } = input;
    const user = botId(tx);
    const draft = {
      ...checkedContent(tx, input),
      ...authorOf(tx, input, user),
      user,
      thread_ts,
      reply_broadcast,
    };
    return { ts: post(tx, channel, { ...draft, linking: input, extra: { origin: "webhook" } }).ts };
  },
});

/** JSON under any content type, since `curl -d` calls it a form. */
function payloadOf(request: Request): Fields {
  const wrapped = /^\s*\{/.test(request.body.toString("latin1", 0, 64))
    ? undefined
    : formBody(request).payload;
  const payload = jsonBody(wrapped === undefined ? request : { ...request, body: Buffer.from(wrapped) });
  if (!isRecord(payload)) throw slackError("invalid_payload");
  return payload;
}

function inputOf(request: Request, door: CallContext, known: object): Fields {
  const input: Fields = {};
  for (const [name, value] of Object.entries(payloadOf(request))) {
    if (value === null) continue;
    if (Object.hasOwn(known, name)) input[name] = value;
    else if (/^\w{1,40}$/.test(name))
      door.warn(`the fake of Slack's webhooks has no field "${name}", and ignored it`);
  }
  return input;
}

export function answerWebhook(request: Request, door: CallContext): Reply {
  const webhook = /^\/services\/[^/]+\/([^/]+)\/[^/]/.exec(request.path)?.[1];
  door.call(postByWebhook, { ...(webhook ? { webhook } : {}), ...inputOf(request, door, fields) });
  return plainText(200, "ok");
}

export function answerResponse(request: Request, door: CallContext, response: string): Reply {
  door.call(respond, { response, ...inputOf(request, door, responseFields) });
  return plainText(200, "ok");
}
