// These functions work out which Events API events a write causes, the app's own writes included.
import { isDeepStrictEqual } from "node:util";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CompletedTx } from "../../../world/transaction.ts";
import { isMember } from "../resources/channels/access.ts";
import { conversationType } from "../resources/channels/reads.ts";
import { formatTs } from "../resources/ids.ts";
import { showMessage } from "../resources/messages/show.ts";
import { botId, type Channel, channels, type Message, messages, TEAM } from "../resources/tables.ts";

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
  return CHANNEL_TYPES[conversationType(channel)] ?? conversationType(channel);
}

function matches(subscription: string, { type, channel_type }: Fields): boolean {
  return (
    subscription === type ||
    (type === "message" && subscription.replace(/s$/, "") === `message.${channel_type}`)
  );
}

/** The token lets a bot call assistant.search.context. That mentions and direct messages carry it is from memory. */
export function actionToken(ts: string): Fields {
  return { action_token: `${ts}.dummy` };
}

function newMessageEvents(tx: CompletedTx, channel: Channel, message: Message): Fields[] {
  const { ts, user, subtype, origin } = message;
  const shown = { ...showMessage(tx, message), channel: channel.id, event_ts: ts };
  const isToBot =
    user !== botId(tx) && origin !== "slack" && (channel.is_im || message.text.includes(`<@${botId(tx)}>`));
  const action = isToBot && actionToken(ts);
  const events: Fields[] = [{ ...shown, ...action, channel_type: channelType(channel) }];
  if (isToBot && !channel.is_im) events.push({ ...shown, ...action, type: "app_mention" });
  if (subtype === "channel_join") {
    const location = { channel: channel.id, channel_type: channel.is_private ? "G" : "C", team: TEAM.id };
    events.push({ type: "member_joined_channel", user, ...location, event_ts: ts });
  }
  return events;
}

function reactionsOf({ reactions = [] }: Message): string[] {
  return reactions.flatMap(({ name, users }) => users.map((user) => `${user} ${name}`));
}

function changeEvents(tx: CompletedTx, channel: Channel, before: Message, after: Message): Fields[] {
  const ts = formatTs(tx.now * 1000 + 900);
  const channel_type = channelType(channel);
  const notice = { type: "message", hidden: true, channel: channel.id, channel_type, ts, event_ts: ts };
  const previous_message = showMessage(tx, before);
  if (after.hidden || (after.subtype === "tombstone" && before.subtype !== "tombstone"))
    return [{ ...notice, subtype: "message_deleted", deleted_ts: before.ts, previous_message }];
  const item = { type: "message", channel: channel.id, ts: after.ts };
  const reactionEvents = (type: string, from: Message, to: Message): Fields[] =>
    reactionsOf(to)
      .filter((pair) => !reactionsOf(from).includes(pair))
      .map((pair) => pair.split(" "))
      .map(([user, reaction]) => ({ type, user, reaction, item, item_user: after.user, event_ts: ts }));
  // That a reply also changes its parent is from third parties' bug reports.
  const isChanged = ["text", "blocks", "attachments", "reply_count"].some(
    (field) => !isDeepStrictEqual(before[field], after[field]),
  );
  return [
    ...(isChanged
      ? [{ ...notice, subtype: "message_changed", message: showMessage(tx, after), previous_message }]
      : []),
    ...reactionEvents("reaction_added", before, after),
    ...reactionEvents("reaction_removed", after, before),
  ];
}

/** An app is sent events only for the conversations that it is in. */
function eventsOfWrite(tx: CompletedTx, before?: Message, after?: Message): Fields[] {
  const channel = after && tx.get(channels, after.channel);
  if (!after || !channel || !isMember(tx, channel, botId(tx)) || (before ?? after).hidden) return [];
  if (before) return changeEvents(tx, channel, before, after);
  // A new message that already has replies is the root that a turn made up for its thread.
  return after.reply_count ? [] : newMessageEvents(tx, channel, after);
}

/** The events of new messages come first. Those of one message come in the order of the subscriptions. */
export function deriveEvents(tx: CompletedTx, subscriptions: readonly string[]): Fields[] {
  const writes = tx.rewritesOf(messages).sort((a, b) => (a.before ? 1 : 0) - (b.before ? 1 : 0));
  return writes.flatMap(({ before, after }) => {
    const events = eventsOfWrite(tx, before, after);
    return [...new Set(subscriptions.flatMap((name) => events.filter((event) => matches(name, event))))];
  });
}
