// These methods post, edit and delete a message.
import { z } from "zod";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { flag } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import {
  isMember,
  postableChannel,
  resolveDestination,
  visibleChannel,
  withChannelId,
} from "../channels/access.ts";
import { rewriteContent } from "../formatting/rewriting.ts";
import { defineMethod } from "../method.ts";
import { isReply, type Message } from "../tables.ts";
import { userById } from "../users/store.ts";
import { contentFields, filterMetadata, parseAuthor, parseContent, postFields } from "./content.ts";
import { deleted, edited, posted, postedEphemeral } from "./effects.ts";
import { permalinkOf, showMessage } from "./show.ts";
import { deleteMessage, editMessage, postEphemeral, postMessage, requireMessage } from "./store.ts";
import { endStream } from "./streams.ts";

const ADVISED_LENGTH = 4000;

const post = defineMethod("chat.postMessage", {
  tool: "slack_post_message",
  target: ["channel", "thread_ts"],
  effects: [posted],
  unverified: [
    "Escaping &, < and >, linking bare domains and adding a rich_text block to plain text are from memory.",
    "Only common emoji are rewritten, attachments are not, and markdown_text is not turned into blocks.",
    "Blocks are held to the limits that Slack's SDKs state, and only the first problem is named.",
    "Metadata that lacks event_type or event_payload is dropped with a warning.",
    "client_msg_id prevents no duplicate. Slack documents no such use, but its errors hint at one.",
    "A thread_ts that names a reply joins the root's thread, and one that names nothing posts to the channel.",
    "Text over 4,000 characters stays one message, which Slack may split.",
  ],
  input: { channel: z.string(), ...postFields, client_msg_id: looseText.optional() },
  canonical: withChannelId,
  run(tx, input, me) {
    const channel = resolveDestination(tx, input.channel, me);
    const sent = parseContent(tx, input);
    const { thread_ts, reply_broadcast, client_msg_id } = input;
    if (client_msg_id)
      tx.warn(
        "Slack's chat.postMessage was sent a client_msg_id, which does not deduplicate: a retry posts again",
      );
    if ((input.text?.length ?? 0) > ADVISED_LENGTH)
      tx.warn(
        "a Slack post of over 4,000 characters was kept as one message; Slack may split it, and cuts it at 40,000",
      );
    const extra = client_msg_id ? { client_msg_id } : undefined;
    const options = { thread_ts, reply_broadcast, linking: input, extra };
    const message = postMessage(tx, channel, {
      user: me,
      ...sent,
      ...parseAuthor(tx, input, me),
      ...options,
    });
    return { channel: channel.id, ts: message.ts, message: showMessage(tx, message) };
  },
});

const ephemeral = defineMethod("chat.postEphemeral", {
  effects: [postedEphemeral],
  unverified: ["The message is in no history, and always reaches its user, who at Slack must be online."],
  input: { channel: z.string(), user: z.string(), ...postFields },
  canonical: withChannelId,
  run(tx, input, me) {
    const { user, thread_ts } = input;
    const channel = resolveDestination(tx, input.channel, me);
    if (!userById(tx, user) || !isMember(tx, channel, user)) throw slackError("user_not_in_channel");
    const draft = { user: me, thread_ts, ...parseContent(tx, input), ...parseAuthor(tx, input, me) };
    return { message_ts: postEphemeral(tx, channel, user, draft).ts };
  },
});

const getPermalink = defineMethod("chat.getPermalink", {
  formOnly: true,
  input: { channel: z.string(), message_ts: looseText },
  run(tx, input, me) {
    const channel = visibleChannel(tx, input.channel, me);
    return { channel: channel.id, permalink: permalinkOf(requireMessage(tx, channel, input.message_ts)) };
  },
});

function isOwn(tx: Tx, message: Message, me: string): boolean {
  return tx.by === "person" || (message.user === me && message.origin !== "slack");
}

const update = defineMethod("chat.update", {
  tool: "slack_update_message",
  effects: [edited],
  unverified: [
    "New text with no blocks drops the old blocks, and new blocks with no text drop the old text.",
  ],
  input: { channel: z.string(), ts: looseText, ...contentFields, reply_broadcast: flag },
  run(tx, input, me) {
    const channel = postableChannel(tx, input.channel, me);
    const before = requireMessage(tx, channel, input.ts);
    if (!isOwn(tx, before, me)) throw slackError("cant_update_message");
    if (before.stream) throw slackError("streaming_state_conflict");
    const sent = parseContent(tx, input);
    if ((input.text?.length ?? 0) > ADVISED_LENGTH) throw slackError("msg_too_long");
    const blocks = sent.blocks ?? (sent.text ? undefined : before.blocks);
    const after = editMessage(tx, before, sent, {
      blocks,
      metadata: sent.metadata ? filterMetadata(tx, sent.metadata) : before.metadata,
      rewritten: rewriteContent(tx, { text: sent.text, blocks }, input),
      subtype: input.reply_broadcast && isReply(before) ? "thread_broadcast" : before.subtype,
    });
    const message = showMessage(tx, after);
    return { channel: channel.id, ts: before.ts, text: message.text, message };
  },
});

const remove = defineMethod("chat.delete", {
  effects: [deleted, posted, edited],
  unverified: ["A deleted message that has replies leaves a tombstone."],
  input: { channel: z.string(), ts: looseText },
  run(tx, input, me) {
    const channel = postableChannel(tx, input.channel, me);
    const message = requireMessage(tx, channel, input.ts);
    if (message.subtype === "tombstone") throw slackError("message_not_found");
    if (!isOwn(tx, message, me) && !userById(tx, me)?.is_admin) throw slackError("cant_delete_message");
    // People could read the stream while it was there, so it counts as a post.
    if (message.stream) endStream(tx, channel, message);
    deleteMessage(tx, channel, message);
    return { channel: channel.id, ts: message.ts };
  },
});

export const chatMethods = [post, ephemeral, getPermalink, update, remove];
