// Which of the Events API's events a write brings about, the app's own writes included.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CompletedTx } from "../../../world/transaction.ts";
import { isMember } from "../access.ts";
import { typeOf } from "../channels.ts";
import { showMessage } from "../show-message.ts";
import { botId, type Channel, channels, type Message, messages, TEAM, tsAt } from "../tables.ts";

export const SUBSCRIPTIONS = [
  "app_mention",
  "message",
  "message.channels",
  "message.groups",
  "message.im",
  "message.mpim",
  "reaction_added",
  "reaction_removed",
  "member_joined_channel",
] as const;

const CHANNEL_TYPES: Record<string, string> = { public_channel: "channel", private_channel: "group" };

export function channelType(channel: Channel): string {
  return CHANNEL_TYPES[typeOf(channel)] ?? typeOf(channel);
}

export function fits(subscription: string, { type, channel_type }: Fields): boolean {
  return (
    subscription === type ||
    (type === "message" && subscription.replace(/s$/, "") === `message.${channel_type}`)
  );
}

function arrival(tx: CompletedTx, channel: Channel, message: Message): Fields[] {
  const { ts, user, subtype, origin } = message;
  const shown = { ...showMessage(tx, message), channel: channel.id, event_ts: ts };
  const isToBot =
    user !== botId(tx) && origin !== "slack" && (channel.is_im || message.text.includes(`<@${botId(tx)}>`));
  // What lets a bot call assistant.search.context. That it comes with these two events is from memory.
  const action = isToBot && { action_token: `${ts}.dummy` };
  const joined = {
    type: "member_joined_channel",
    user,
    channel: channel.id,
    channel_type: channel.is_private ? "G" : "C",
    team: TEAM.id,
  };
  return [
    { ...shown, ...action, channel_type: channelType(channel) },
    ...(isToBot && !channel.is_im ? [{ ...shown, ...action, type: "app_mention" }] : []),
    ...(subtype === "channel_join" ? [{ ...joined, event_ts: ts }] : []),
  ];
}

function reactionsOf({ reactions = [] }: Message): string[] {
  return reactions.flatMap(({ name, users }) => users.map((user) => `${user} ${name}`));
}

function change(tx: CompletedTx, channel: Channel, before: Message, after: Message): Fields[] {
  const ts = tsAt(tx.now * 1000 + 900);
  const notice = {
    type: "message",
    hidden: true,
    channel: channel.id,
    channel_type: channelType(channel),
    ts,
    event_ts: ts,
  };
  const previous_message = showMessage(tx, before);
  if (after.hidden || (after.subtype === "tombstone" && before.subtype !== "tombstone"))
    return [{ ...notice, subtype: "message_deleted", deleted_ts: before.ts, previous_message }];
  const reacted = (type: string, from: Message, to: Message): Fields[] =>
    reactionsOf(to)
      .filter((one) => !reactionsOf(from).includes(one))
      .map((one) => one.split(" "))
      .map(([user, reaction]) => {
        const item = { type: "message", channel: channel.id, ts: after.ts };
        return { type, user, reaction, item, item_user: after.user, event_ts: ts };
      });
  // That a reply also changes its parent is from third parties' bug reports.
  const isChanged = ["text", "blocks", "attachments", "reply_count"].some(
    (field) => !isDeepStrictEqual(before[field], after[field]),
  );
  return [
    ...(isChanged
      ? [{ ...notice, subtype: "message_changed", message: showMessage(tx, after), previous_message }]
      : []),
    ...reacted("reaction_added", before, after),
    ...reacted("reaction_removed", after, before),
  ];
}

/** One list for each message that was written, new messages first. An app hears only of conversations that it is in. */
export function happenings(tx: CompletedTx): Fields[][] {
  const rewrites = tx
    .rewritesOf(messages)
    .sort((a, b) => Number(Boolean(a.before)) - Number(Boolean(b.before)));
  return rewrites.map(({ before, after }) => {
    const channel = after && tx.get(channels, after.channel);
    if (!after || !channel || !isMember(tx, channel, botId(tx)) || (before ?? after).hidden) return [];
    if (before) return change(tx, channel, before, after);
    // One that has replies already is the start that a turn made up for its thread.
    return after.reply_count ? [] : arrival(tx, channel, after);
  });
}
