// Changing and deleting a message.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { chatChannel, knownMessage } from "./access.ts";
import { flag, slackError, textual } from "./arguments.ts";
import { ADVISED_TEXT, checkedContent, contentFields, keptMetadata } from "./content.ts";
import { edited, erase, posted } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { userById } from "./people.ts";
import { rewrittenOf } from "./rewriting.ts";
import { WRITE_CHAT } from "./scopes.ts";
import { showMessage } from "./show-message.ts";
import { endStream } from "./stream-end.ts";
import { isReply, type Message, messages, tsAt } from "./tables.ts";
import { place, placeOf } from "./words.ts";

function isOwn(tx: Tx, message: Message, me: string): boolean {
  return tx.by === "person" || (message.user === me && message.origin !== "slack");
}

const update = defineMethod({
  name: "chat.update",
  tool: "slack_update_message",
  scopes: WRITE_CHAT,
  target: ["channel", "ts"],
  effects: [edited],
  unverified: [
    "New text with no blocks drops the old blocks, and new blocks with no text drop the old text.",
  ],
  input: { channel: z.string(), ts: textual, ...contentFields, reply_broadcast: flag },
  run(tx, input, me) {
    const channel = chatChannel(tx, input.channel, me);
    const before = knownMessage(tx, channel, input.ts);
    if (!isOwn(tx, before, me)) throw slackError("cant_update_message");
    if (before.stream) throw slackError("streaming_state_conflict");
    const sent = checkedContent(tx, input);
    if ((input.text?.length ?? 0) > ADVISED_TEXT) throw slackError("msg_too_long");
    const blocks = sent.blocks ?? (sent.text ? undefined : before.blocks);
    const after: Message = {
      ...before,
      ...sent,
      blocks,
      metadata: sent.metadata ? keptMetadata(tx, sent.metadata) : before.metadata,
      rewritten: rewrittenOf(tx, { text: sent.text, blocks }, input),
      subtype: input.reply_broadcast && isReply(before) ? "thread_broadcast" : before.subtype,
      edited: { user: before.user, ts: tsAt(tx.now * 1000) },
    };
    const message = showMessage(tx, tx.put(messages, withoutUndefined(after) as Message));
    tx.emit(edited, { channel: channel.id, ts: before.ts, ...sent, previous_text: before.text });
    return { channel: channel.id, ts: before.ts, text: message.text, message };
  },
});

export const deleted = defineEffect({
  kind: "slack.message.delete",
  data: z.object({ ...place, ts: z.string(), previous_text: z.string() }),
  exempt: ["previous_text"],
});

const remove = defineMethod({
  name: "chat.delete",
  scopes: WRITE_CHAT,
  target: ["channel", "ts"],
  effects: [deleted, posted, edited],
  unverified: ["A deleted message that has replies leaves a tombstone."],
  input: { channel: z.string(), ts: textual },
  run(tx, input, me) {
    const channel = chatChannel(tx, input.channel, me);
    const message = knownMessage(tx, channel, input.ts);
    if (message.subtype === "tombstone") throw slackError("message_not_found");
    if (!isOwn(tx, message, me) && !userById(tx, me)?.is_admin) throw slackError("cant_delete_message");
    // People could read it while it was there, so it was a post.
    if (message.stream) endStream(tx, channel, message);
    erase(tx, message);
    tx.emit(deleted, { ...placeOf(channel), ts: message.ts, previous_text: message.text });
    return { channel: channel.id, ts: message.ts };
  },
});

export const editingMethods = [update, remove];
