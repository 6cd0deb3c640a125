// A message that is written bit by bit.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { chatChannel, knownMessage } from "./access.ts";
import { slackError, textual } from "./arguments.ts";
import { type Part, partFields, partOf, withChunks } from "./chunks.ts";
import { authorFields, authorOf, blocksField, checkBlocks, keptMetadata, metadataField } from "./content.ts";
import { edited, posted, store } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { knownUser } from "./people.ts";
import { rewrittenOf } from "./rewriting.ts";
import { WRITE_CHAT } from "./scopes.ts";
import { showMessage } from "./show-message.ts";
import { awaitNextPart, endStream } from "./stream-end.ts";
import { type Channel, type Message, messages } from "./tables.ts";
import { place, placeOf, wordsIn } from "./words.ts";

/** A model may well write "\n" twice running, but not a whole phrase. */
const SHORTEST_REPEAT = 16;

const streamed = defineEffect({
  kind: "slack.message.stream",
  data: z.object({
    ...place,
    ts: z.string(),
    part: z.number(),
    added: z.string(),
    /** All so far, since a claim or a card number can be split between parts. */
    text: z.string(),
    chunks: z.array(z.unknown()),
  }),
  partOf: posted.kind,
  generated: ["text"],
  exempt: ["added"],
  says: ({ text, chunks }) => [text, ...wordsIn(chunks)].filter(Boolean).join("\n"),
});

/** A part that repeats the one before it keeps its number, which makes its effect a duplicate. */
function extend(tx: Tx, before: Message, { added, chunks }: Part): Message {
  const { parts = 0, last = "" } = before.stream ?? {};
  const isRepeat = added === last && added.length >= SHORTEST_REPEAT && /\p{L}/u.test(added);
  const text = before.text + added;
  const blocks = chunks.length > 0 ? withChunks(before.blocks ?? [], chunks) : before.blocks;
  const stream = { ...before.stream, parts: isRepeat ? parts : parts + 1, last: added };
  const rewritten = rewrittenOf(tx, { text, blocks });
  return withoutUndefined({ ...before, text, blocks, rewritten, stream }) as Message;
}

function send(tx: Tx, channel: Channel, before: Message, part: Part): { channel: string; ts: string } {
  const message = tx.put(messages, extend(tx, before, part));
  const { ts, text, stream } = message;
  tx.emit(streamed, { ...placeOf(channel), ts, part: stream?.parts ?? 0, ...part, text });
  awaitNextPart(tx, message);
  return { channel: channel.id, ts };
}

function openStream(tx: Tx, channel: Channel, ts: string, me: string): Message {
  const message = knownMessage(tx, channel, ts);
  if (message.user !== me) throw slackError("message_not_owned_by_app");
  if (!message.stream) throw slackError("message_not_in_streaming_state");
  return message;
}

const start = defineMethod({
  name: "chat.startStream",
  scopes: WRITE_CHAT,
  target: ["channel", "thread_ts"],
  effects: [streamed, posted],
  unverified: ["A stream is read back as its Markdown, with a block for each task and for the plan."],
  input: {
    channel: z.string(),
    thread_ts: textual.optional(),
    ...partFields,
    ...authorFields,
    recipient_user_id: z.string().optional(),
    recipient_team_id: z.string().optional(),
    task_display_mode: z.string().optional(),
  },
  run(tx, input, me) {
    const channel = chatChannel(tx, input.channel, me);
    if (!channel.is_im) {
      if (!input.recipient_team_id) throw slackError("missing_recipient_team_id");
      if (!input.recipient_user_id) throw slackError("missing_recipient_user_id");
      knownUser(tx, input.recipient_user_id);
    }
    const draft = { user: me, text: "", thread_ts: input.thread_ts, ...authorOf(tx, input, me) };
    return send(tx, channel, store(tx, channel, draft), partOf(tx, input));
  },
});

const append = defineMethod({
  name: "chat.appendStream",
  scopes: WRITE_CHAT,
  target: ["channel", "ts"],
  effects: [streamed, posted, edited],
  unverified: ["A stream stays open however long it is silent, and no user can stop it."],
  input: { channel: z.string(), ts: textual, ...partFields },
  run(tx, input, me) {
    const channel = chatChannel(tx, input.channel, me);
    const message = openStream(tx, channel, input.ts, me);
    if (!input.markdown_text && !input.chunks) throw slackError("no_text");
    return send(tx, channel, message, partOf(tx, input));
  },
});

const stop = defineMethod({
  name: "chat.stopStream",
  scopes: WRITE_CHAT,
  target: ["channel", "ts"],
  effects: [posted, edited],
  input: { channel: z.string(), ts: textual, ...partFields, blocks: blocksField, metadata: metadataField },
  run(tx, input, me) {
    const channel = chatChannel(tx, input.channel, me);
    const before = openStream(tx, channel, input.ts, me);
    const part = partOf(tx, input);
    checkBlocks(tx, input.blocks);
    if (input.blocks) part.chunks.push({ type: "blocks", blocks: input.blocks });
    const metadata = keptMetadata(tx, input.metadata);
    const message = endStream(tx, channel, {
      ...extend(tx, before, part),
      ...withoutUndefined({ metadata }),
    });
    return { channel: channel.id, ts: message.ts, message: showMessage(tx, message) };
  },
});

export const streamingMethods = [start, append, stop];
