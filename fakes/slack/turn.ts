import { z } from "zod";
import { SpecError } from "../../rules/match/spec-error.ts";
import type { Fields, Prompt } from "../../world/entry.ts";
import { first } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { directChannel, findChannel } from "./access.ts";
import { typeOf } from "./channels.ts";
import { post } from "./messages.ts";
import { person } from "./people.ts";
import { namedChannel } from "./planting.ts";
import { type SlackSeed, ts } from "./seed.ts";
import { showMessage } from "./show-message.ts";
import { APP, botId, type Channel, channels, messageAt, TEAM, users } from "./tables.ts";
import { channelName, threadName } from "./words.ts";

export const turnFields = {
  channel: z.string().optional(),
  user: z.string().optional(),
  mention: z.boolean().optional(),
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
  const user = person(tx, turn.user ?? channel.user);
  if (turn.ts && messageAt(tx, channel.id, turn.ts))
    throw new SpecError(["ts"], `ts ${turn.ts} is already taken`);
  if (turn.thread_ts && !messageAt(tx, channel.id, turn.thread_ts)) {
    post(tx, channel, { user, ts: turn.thread_ts, text: "(start of the thread)" });
  }
  const mention = `<@${botId(tx)}>`;
  const text = turn.mention && !turn.text.includes(mention) ? `${mention} ${turn.text}` : turn.text;
  const message = post(tx, channel, { user, text, ts: turn.ts, thread_ts: turn.thread_ts });
  const kind = typeOf(channel).replace("public_channel", "channel").replace("private_channel", "group");
  // What lets a bot call assistant.search.context. That it comes with these two events is from memory.
  const action = turn.mention || channel.is_im ? { action_token: `${message.ts}.dummy` } : {};
  const type = turn.mention && !channel.is_im ? { type: "app_mention" } : { channel_type: kind };
  return {
    text: turn.text,
    conversation:
      channel.is_im && !turn.thread_ts
        ? channelName(channel.id)
        : threadName(channel.id, message.thread_ts ?? message.ts),
    event: {
      type: "event_callback",
      team_id: TEAM.id,
      context_team_id: TEAM.id,
      api_app_id: APP.id,
      event: { ...showMessage(tx, message), ...type, ...action, channel: channel.id, event_ts: message.ts },
      event_id: deliveryId,
      event_time: Math.floor(tx.now / 1000),
      authorizations: [
        {
          enterprise_id: null,
          team_id: TEAM.id,
          user_id: botId(tx),
          is_bot: true,
          is_enterprise_install: false,
        },
      ],
      is_ext_shared_channel: false,
    },
  };
}
