// Posting a message, for everyone or for one user.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { destination, isMember, knownMessage, visibleChannel, withChannelId } from "./access.ts";
import { slackError, textual } from "./arguments.ts";
import {
  ADVISED_TEXT,
  authorFields,
  authorOf,
  CONTENT_UNVERIFIED,
  checkedContent,
  contentFields,
  threadFields,
} from "./content.ts";
import { hasReplied, post, posted, store } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { userById } from "./people.ts";
import { WRITE_CHAT } from "./scopes.ts";
import { permalinkOf, showMessage } from "./show-message.ts";
import { type Channel, messageAt } from "./tables.ts";
import { content, conversationsOf, place, placeOf, wordsOf } from "./words.ts";

const postMessage = defineMethod({
  name: "chat.postMessage",
  tool: "slack_post_message",
  scopes: WRITE_CHAT,
  target: ["channel", "thread_ts"],
  effects: [posted],
  unverified: [
    ...CONTENT_UNVERIFIED,
    "client_msg_id prevents no duplicate. Slack documents no such use, but its errors hint at one.",
    "A thread_ts that names a reply joins the root's thread, and one that names nothing posts to the channel.",
    "Text over 4,000 characters stays one message, which Slack may split.",
  ],
  input: {
    channel: z.string(),
    ...contentFields,
    ...threadFields,
    ...authorFields,
    client_msg_id: textual.optional(),
  },
  canonical: withChannelId,
  run(tx, input, me) {
    const channel = destination(tx, input.channel, me);
    const sent = checkedContent(tx, input);
    const { thread_ts, reply_broadcast, client_msg_id } = input;
    if (client_msg_id)
      tx.warn(
        "Slack's chat.postMessage was sent a client_msg_id, which does not deduplicate: a retry posts again",
      );
    if ((input.text?.length ?? 0) > ADVISED_TEXT)
      tx.warn(
        "a Slack post of over 4,000 characters was kept as one message; Slack may split it, and cuts it at 40,000",
      );
    const message = post(tx, channel, {
      ...sent,
      ...authorOf(tx, input, me),
      user: me,
      thread_ts,
      reply_broadcast,
      linking: input,
      extra: client_msg_id ? { client_msg_id } : undefined,
    });
    return { channel: channel.id, ts: message.ts, message: showMessage(tx, message) };
  },
});

export const whispered = defineEffect({
  kind: "slack.message.ephemeral",
  data: z.object({
    ...place,
    user: z.string(),
    ...content,
    thread_ts: z.string().optional(),
    to_participant: z.boolean(),
    ts: z.string(),
  }),
  generated: ["ts", "metadata"],
  says: wordsOf,
  // Only its one reader sees it, so it answers nobody else's question.
  answers: (data) => (data.to_participant ? conversationsOf(data) : []),
});

function isParticipant(tx: Tx, channel: Channel, threadTs: string | undefined, user: string): boolean {
  const root = threadTs === undefined ? undefined : messageAt(tx, channel.id, threadTs);
  return root ? root.user === user || hasReplied(tx, root, user) : Boolean(channel.is_im);
}

const postEphemeral = defineMethod({
  name: "chat.postEphemeral",
  scopes: WRITE_CHAT,
  target: ["channel", "user"],
  effects: [whispered],
  unverified: ["The message is in no history, and always reaches its user, who at Slack must be online."],
  input: { channel: z.string(), user: z.string(), ...contentFields, ...threadFields, ...authorFields },
  canonical: withChannelId,
  run(tx, input, me) {
    const { user } = input;
    const channel = destination(tx, input.channel, me);
    if (!userById(tx, user) || !isMember(tx, channel, user)) throw slackError("user_not_in_channel");
    const sent = checkedContent(tx, input);
    const { ts, thread_ts } = store(tx, channel, {
      ...sent,
      ...authorOf(tx, input, me),
      user: me,
      thread_ts: input.thread_ts,
      extra: { hidden: "ephemeral", recipient: user },
    });
    const to_participant = isParticipant(tx, channel, thread_ts, user);
    tx.emit(whispered, {
      ...placeOf(channel),
      user,
      ...sent,
      ...withoutUndefined({ thread_ts }),
      to_participant,
      ts,
    });
    return { message_ts: ts };
  },
});

const getPermalink = defineMethod({
  name: "chat.getPermalink",
  formOnly: true,
  target: ["channel", "message_ts"],
  input: { channel: z.string(), message_ts: textual },
  run(tx, input, me) {
    const channel = visibleChannel(tx, input.channel, me);
    return { channel: channel.id, permalink: permalinkOf(knownMessage(tx, channel, input.message_ts)) };
  },
});

export const chatMethods = [postMessage, postEphemeral, getPermalink];
