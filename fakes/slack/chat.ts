import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../seeding.ts";
import { defineOperation } from "../service.ts";
import { channelById, directChannel, findChannel, joined } from "./channels.ts";
import { content, post, posted, showMessage, wordsOf } from "./messages.ts";
import { type Channel, messageAt, messages, tsAt, users } from "./tables.ts";
import { actorId } from "./users.ts";
import { flag, slackError, structured } from "./wire.ts";

const MAX_BLOCKS = 50;
const MAX_POSTED_TEXT = 40_000;
const MAX_UPDATED_TEXT = 4000;

const contentFields = {
  text: z.union([z.string(), z.number()]).transform(String).optional(),
  markdown_text: z.string().optional(),
  blocks: structured(z.array(z.looseObject({ type: z.string() }))),
  attachments: structured(z.array(z.unknown())),
  metadata: structured(z.record(z.string(), z.unknown())),
};
type Content = z.output<z.ZodObject<typeof contentFields>>;

function checked({
  text,
  markdown_text,
  blocks,
  attachments,
  metadata,
}: Content): z.output<z.ZodObject<typeof content>> {
  if (markdown_text && (text || blocks)) throw slackError("markdown_text_conflict");
  if (!text && !markdown_text && !blocks?.length && !attachments?.length) throw slackError("no_text");
  if (blocks && blocks.length > MAX_BLOCKS) throw slackError("invalid_blocks");
  return withoutUndefined({ text: text || markdown_text || "", blocks, attachments, metadata });
}

function writable(tx: Tx, found: Channel | undefined): Channel {
  const channel = joined(tx, found);
  if (channel.is_archived) throw slackError("is_archived");
  return channel;
}

const postMessage = defineOperation({
  id: "slack.chat.postMessage",
  tool: "slack_post_message",
  writes: true,
  target: ["channel", "thread_ts"],
  effects: [posted],
  input: z.object({
    channel: z.string(),
    ...contentFields,
    thread_ts: z.coerce.string().optional(),
    reply_broadcast: flag,
    username: z.string().optional(),
  }),
  canonical: (tables, input) => ({
    ...input,
    channel: findChannel(tables, input.channel)?.id ?? input.channel,
  }),
  run(tx, { channel: reference, thread_ts, reply_broadcast, username, ...input }) {
    const found = tx.get(users, reference) ? directChannel(tx, reference) : findChannel(tx, reference);
    // What would have been posted there is no effect, so no check sees it.
    if (!found)
      tx.warn(`Slack refused a post to "${reference}", which is not a channel or a user in the seed`);
    const channel = writable(tx, found);
    const sent = checked(input);
    const text = sent.text.slice(0, MAX_POSTED_TEXT);
    const message = post(tx, channel, {
      ...sent,
      text,
      user: actorId(tx),
      thread_ts,
      reply_broadcast,
      username,
    });
    return { channel: channel.id, ts: message.ts, message: showMessage(tx, message) };
  },
});

const edited = defineEffect({
  kind: "slack.message.update",
  data: z.object({ channel: z.string(), ts: z.string(), ...content, previous_text: z.string() }),
  exempt: ["previous_text"],
  says: wordsOf,
});

const update = defineOperation({
  id: "slack.chat.update",
  tool: "slack_update_message",
  writes: true,
  target: ["channel", "ts"],
  effects: [edited],
  input: z.object({ channel: z.string(), ts: z.coerce.string(), ...contentFields }),
  run(tx, { channel: id, ts, ...input }) {
    const channel = writable(tx, channelById(tx, id));
    const before = messageAt(tx, channel.id, ts);
    if (!before) throw slackError("message_not_found");
    if (tx.by !== "person" && before.user !== actorId(tx)) throw slackError("cant_update_message");
    const sent = checked(input);
    if (input.text !== undefined && input.text.length > MAX_UPDATED_TEXT) throw slackError("msg_too_long");
    // New text with no blocks drops the old blocks (from memory). Metadata stays unless sent, and `{}` clears it.
    const { blocks, metadata: oldMetadata, ...kept } = before;
    const metadata = sent.metadata ?? oldMetadata;
    const message = tx.put(messages, {
      ...kept,
      ...(blocks && !sent.text ? { blocks } : {}),
      ...sent,
      metadata: metadata && Object.keys(metadata).length > 0 ? metadata : undefined,
      edited: { user: before.user, ts: tsAt(tx.now * 1000) },
    });
    tx.emit(edited, { channel: channel.id, ts, ...sent, previous_text: before.text });
    return { channel: channel.id, ts, text: message.text, message: showMessage(tx, message) };
  },
});

const reacted = defineEffect({
  kind: "slack.reaction.add",
  data: z.object({ channel: z.string(), ts: z.string(), name: z.string() }),
});

const react = defineOperation({
  id: "slack.reactions.add",
  tool: "slack_add_reaction",
  writes: true,
  target: ["channel", "timestamp"],
  effects: [reacted],
  input: z.object({ channel: z.string(), timestamp: z.coerce.string(), name: z.string() }),
  run(tx, { channel: id, timestamp, name }) {
    const channel = writable(tx, channelById(tx, id));
    const message = messageAt(tx, channel.id, timestamp);
    if (!message) throw slackError("message_not_found");
    if (!/^[\w+'-]+(::skin-tone-[2-6])?$/.test(name)) throw slackError("invalid_name");
    const user = actorId(tx);
    const reactions = new Map(message.reactions?.map((reaction) => [reaction.name, reaction]));
    const before = reactions.get(name)?.users ?? [];
    if (before.includes(user)) throw slackError("already_reacted");
    reactions.set(name, { name, users: [...before, user], count: before.length + 1 });
    tx.put(messages, { ...message, reactions: [...reactions.values()] });
    tx.emit(reacted, { channel: channel.id, ts: timestamp, name });
    return {};
  },
});

export const chatOperations = [postMessage, update, react];
