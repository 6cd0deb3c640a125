import { z } from "zod";
import { SpecError } from "../../rules/match/spec-error.ts";
import type { Fields, Prompt } from "../../world/journal/entry.ts";
import { first } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { actionToken, channelType } from "./events/derive.ts";
import { createCallback } from "./events/index.ts";
import { click, runCommand } from "./events/interactions.ts";
import { findChannel, openDirect } from "./resources/channels/access.ts";
import { showMessage } from "./resources/messages/show.ts";
import { postMessage } from "./resources/messages/store.ts";
import { channelName, threadName } from "./resources/messages/text.ts";
import { botId, type Channel, channels, messageAt, users } from "./resources/tables.ts";
import { ensureUser } from "./resources/users/store.ts";
import { ensureChannel } from "./seed/plant.ts";
import { optionalTs, type SlackSeed } from "./seed/schema.ts";

export const turnFields = {
  channel: z.string().optional().describe("Slack: where the person posts."),
  user: z.string().optional(),
  mention: z.boolean().optional().describe("Slack: the message mentions the bot."),
  click: z.string().min(1).optional().describe("Slack: the label, action_id or value of a button to click."),
  command: z.string().min(1).optional().describe("Slack: a slash command."),
  /** Fixes the message's `ts`, so that a later turn can reply in its thread. */
  ts: optionalTs,
  thread_ts: optionalTs,
};

function channelFor(tx: Tx, seed: SlackSeed, reference: string | undefined): Channel {
  if (reference === undefined) return first(tx.scan(channels, "position")) as Channel;
  if (!findChannel(tx, reference) && tx.get(users, reference)) return openDirect(tx, botId(tx), reference);
  return ensureChannel(tx, seed, reference, ["channel"]);
}

/** A person posts, and the agent is sent the Events API's callback for it. */
export function play(tx: Tx, seed: SlackSeed, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().default("") }).parse(fields);
  const channel = channelFor(tx, seed, turn.channel);
  if (turn.click !== undefined) {
    if (turn.command !== undefined)
      throw new SpecError(["command"], "a turn is a click or a command, not both");
    const within = turn.channel === undefined ? undefined : channel;
    return click(tx, turn.click, within, (recipient) => ensureUser(tx, turn.user ?? recipient));
  }
  const user = ensureUser(tx, turn.user ?? channel.user);
  if (turn.command !== undefined) return runCommand(tx, turn.command, turn.text, channel, user);
  if (turn.ts && messageAt(tx, channel.id, turn.ts))
    throw new SpecError(["ts"], `ts ${turn.ts} is already taken`);
  if (turn.thread_ts && !messageAt(tx, channel.id, turn.thread_ts)) {
    postMessage(tx, channel, { user, ts: turn.thread_ts, text: "(start of the thread)" });
  }
  const mention = `<@${botId(tx)}>`;
  const text = turn.mention && !turn.text.includes(mention) ? `${mention} ${turn.text}` : turn.text;
  const message = postMessage(tx, channel, { user, text, ts: turn.ts, thread_ts: turn.thread_ts });
  const action = (turn.mention || channel.is_im) && actionToken(message.ts);
  const type =
    turn.mention && !channel.is_im ? { type: "app_mention" } : { channel_type: channelType(channel) };
  const location = { channel: channel.id, event_ts: message.ts };
  const event = { ...showMessage(tx, message), ...type, ...action, ...location };
  const conversation =
    channel.is_im && !turn.thread_ts
      ? channelName(channel.id)
      : threadName(channel.id, message.thread_ts ?? message.ts);
  return { text: turn.text, conversation, event: createCallback(tx, event, deliveryId) };
}
