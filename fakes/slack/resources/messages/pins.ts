import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import type { Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { slackError } from "../../wire/errors.ts";
import { readableChannel } from "../channels/access.ts";
import { secondsNow } from "../ids.ts";
import { defineMethod } from "../method.ts";
import { type Message, messages } from "../tables.ts";
import { itemFields, requireItem } from "./reactions.ts";
import { permalinkOf, readMessage } from "./show.ts";

const MAX_PINS = 100;

/** Lists the pinned messages of a channel, with the latest pin first. */
export function pinnedIn(tables: Tables, channel: string): Message[] {
  return [...tables.scan(messages, "pinned", { prefix: [channel], reverse: true })];
}

export function pin(tx: Tx, message: Message, by: string): void {
  const pinned_info = { channel: message.channel, pinned_by: by, pinned_ts: secondsNow(tx) };
  tx.put(messages, { ...message, pinned_info });
}

const item = { data: z.object({ channel: z.string(), ts: z.string() }), repeatable: true };
const pinned = defineEffect({ kind: "slack.pin.add", ...item });
const unpinned = defineEffect({ kind: "slack.pin.remove", ...item });

const onMessage = { target: ["channel", "timestamp"], input: itemFields } as const;

const add = defineMethod("pins.add", {
  ...onMessage,
  effects: [pinned],
  unverified: ["The limit of 100 pins in a channel is from memory."],
  run(tx, input, me) {
    const message = requireItem(tx, input, me);
    if (message.pinned_info) throw slackError("already_pinned");
    if (pinnedIn(tx, message.channel).length >= MAX_PINS) throw slackError("too_many_pins");
    pin(tx, message, me);
    tx.emit(pinned, { channel: message.channel, ts: message.ts });
  },
});

const remove = defineMethod("pins.remove", {
  ...onMessage,
  effects: [unpinned],
  run(tx, input, me) {
    const { pinned_info, ...message } = requireItem(tx, input, me);
    if (!pinned_info) throw slackError("no_pin");
    tx.put(messages, message);
    tx.emit(unpinned, { channel: message.channel, ts: message.ts });
  },
});

const list = defineMethod("pins.list", {
  input: { channel: z.string() },
  run: (tx, { channel }, me) => ({
    items: pinnedIn(tx, readableChannel(tx, channel, me).id).map((message) => ({
      type: "message",
      channel,
      created: message.pinned_info?.pinned_ts,
      created_by: message.pinned_info?.pinned_by,
      message: { ...readMessage(tx, message, me), permalink: permalinkOf(message) },
    })),
  }),
});

export const pinMethods = [add, remove, list];
