import { z } from "zod";
import { SpecError } from "../../rules/match/spec-error.ts";
import type { Fields, Prompt } from "../../world/journal/entry.ts";
import { first } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { directChannel, findChannel } from "./access.ts";
import { channelType } from "./events/happenings.ts";
import { callbackOf } from "./events/index.ts";
import { click, runCommand } from "./interactions.ts";
import { post } from "./messages.ts";
import { person } from "./people.ts";
import { namedChannel } from "./planting.ts";
import { type SlackSeed, ts } from "./seed.ts";
import { showMessage } from "./show-message.ts";
import { botId, type Channel, channels, messageAt, users } from "./tables.ts";
import { channelName, threadName } from "./words.ts";

export const turnFields = {
  channel: z.string().optional().describe("Slack: where the person posts."),
  user: z.string().optional(),
  mention: z.boolean().optional().describe("Slack: the message mentions the bot."),
  click: z.string().min(1).optional().describe("Slack: the label, action_id or value of a button to click."),
  command: z.string().min(1).optional().describe("Slack: a slash command."),
  /** Fixes the message's `ts`, so that a later turn can reply in its thread. */
  ts,
  thread_ts: ts,
};

function channelFor(tx: Tx, seed: SlackSeed, reference: string | undefined): Channel {
  if (reference === undefined) return first(tx.scan(channels, "position")) as Channel;
  if (!findChannel(tx, reference) && tx.get(users, reference)) return directChannel(tx, botId(tx), reference);
  return namedChannel(tx, seed, reference, ["channel"]);
}

/** A person posts, and the agent is sent the Events API's callback for it. */
export function play(tx: Tx, seed: SlackSeed, fields: Fields, deliveryId: string): Omit<Prompt, "via"> {
  const turn = z.object({ ...turnFields, text: z.string().default("") }).parse(fields);
  const channel = channelFor(tx, seed, turn.channel);
  if (turn.click !== undefined) {
    if (turn.command !== undefined)
      throw new SpecError(["command"], "a turn is a click or a command, not both");
    return click(tx, turn.click, turn.channel === undefined ? undefined : channel, (reader) =>
      person(tx, turn.user ?? reader),
    );
  }
  const user = person(tx, turn.user ?? channel.user);
  if (turn.command !== undefined) return runCommand(tx, turn.command, turn.text, channel, user);
  if (turn.ts && messageAt(tx, channel.id, turn.ts))
    throw new SpecError(["ts"], `ts ${turn.ts} is already taken`);
  if (turn.thread_ts && !messageAt(tx, channel.id, turn.thread_ts)) {
    post(tx, channel, { user, ts: turn.thread_ts, text: "(start of the thread)" });
  }
  const mention = `<@${botId(tx)}>`;
  const text = turn.mention && !turn.text.includes(mention) ? `${mention} ${turn.text}` : turn.text;
  const message = post(tx, channel, { user, text, ts: turn.ts, thread_ts: turn.thread_ts });
  // What lets a bot call assistant.search.context. That it comes with these two events is from memory.
  const action = turn.mention || channel.is_im ? { action_token: `${message.ts}.dummy` } : {};
  const type =
    turn.mention && !channel.is_im ? { type: "app_mention" } : { channel_type: channelType(channel) };
  return {
    text: turn.text,
    conversation:
      channel.is_im && !turn.thread_ts
        ? channelName(channel.id)
        : threadName(channel.id, message.thread_ts ?? message.ts),
    event: callbackOf(
      tx,
      { ...showMessage(tx, message), ...type, ...action, channel: channel.id, event_ts: message.ts },
      deliveryId,
    ),
  };
}
