// A stream is one post. An effect cannot grow, so the post is emitted when the text is whole: when the stream
// is stopped, or when it has been silent for so long that it must have been abandoned. A run waits for that.
import { z } from "zod";
import { deferred } from "../../world/deferred.ts";
import { first } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../contract/operation.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { edited, emitPost, posted } from "./messages.ts";
import { type Channel, channels, type Message, messageAt, messages, settingsOf } from "./tables.ts";

/** Half of the time that a run gives the world to settle. */
const USUAL_TIMEOUT_MS = 30_000;

/** The post or, for a stream that went on after it had lapsed, an update of that post. */
function report(tx: Tx, channel: Channel, message: Message): void {
  const { ts, text, blocks, metadata, stream } = message;
  const whole = { text, ...withoutUndefined({ blocks, metadata }) };
  if (stream?.posted === undefined) emitPost(tx, channel, message, whole);
  else tx.emit(edited, { channel: channel.id, ts, ...whole, previous_text: stream.posted });
}

export const lapse = defineOperation({
  id: "slack.stream.lapse",
  writes: true,
  effects: [posted, edited],
  input: z.object({ channel: z.string(), ts: z.string() }),
  run(tx, input) {
    const channel = tx.get(channels, input.channel);
    const message = messageAt(tx, input.channel, input.ts);
    if (!channel || !message?.stream) return {};
    report(tx, channel, message);
    tx.put(messages, { ...message, stream: { ...message.stream, posted: message.text } });
    return {};
  },
});

/** Otherwise every run that streams would wait out the timeout. */
function stopWaiting(tx: Tx, { channel, ts }: Message): void {
  const waiting = first(tx.scan(deferred, "awaited"), ({ writes }) =>
    writes.some(({ op, input }) => op === lapse.id && input.channel === channel && input.ts === ts),
  );
  if (waiting) tx.delete(deferred, deferred.key(waiting));
}

export function awaitNextPart(tx: Tx, message: Message): void {
  stopWaiting(tx, message);
  const afterMs = settingsOf(tx).stream_timeout_ms ?? USUAL_TIMEOUT_MS;
  tx.defer(lapse, { channel: message.channel, ts: message.ts }, { afterMs });
}

export function endStream(tx: Tx, channel: Channel, message: Message): Message {
  const { stream: _stream, ...ended } = message;
  stopWaiting(tx, message);
  report(tx, channel, message);
  return tx.put(messages, { ...ended, streaming_state: "completed" });
}
