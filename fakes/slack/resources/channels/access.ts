// These functions find a conversation and check what a caller may do in it.
import { Chance } from "../../../../world/chance.ts";
import { first, type Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { slackError } from "../../wire/errors.ts";
import { newId, secondsNow } from "../ids.ts";
import { botScopes } from "../scopes.ts";
import { botId, type Channel, channels } from "../tables.ts";
import { userById } from "../users/store.ts";

/** The id depends on the name alone, so that a rule can name a channel before the world exists. */
export function idForName(name: string): string {
  return `C0${new Chance(name).hex(9).toUpperCase()}`;
}

export function addChannel(tx: Tx, fields: Partial<Channel>): Channel {
  const id = fields.id ?? newId(tx, fields.is_im ? "D" : "C");
  return tx.put(channels, { created: secondsNow(tx), ...fields, id, position: tx.next("slack.channels") });
}

export function channelByName(tables: Tables, name: string): Channel | undefined {
  return first(tables.scan(channels, "name", { prefix: [name] }));
}

/** Finds a channel by its id, name or `#name`. */
export function findChannel(tables: Tables, reference: string): Channel | undefined {
  return tables.get(channels, reference) ?? channelByName(tables, reference.replace(/^#/, ""));
}

/** Returns the explicit members, or undefined for a channel that has every user in it by default. */
export function listedMembers(tables: Tables, channel: Channel): string[] | undefined {
  return channel.members ?? (channel.is_im && channel.user ? [botId(tables), channel.user] : undefined);
}

export function isMember(tables: Tables, channel: Channel, user: string): boolean {
  return listedMembers(tables, channel)?.includes(user) ?? !channel.absent?.includes(user);
}

export function isDirect(channel: Channel): boolean {
  return Boolean(channel.is_im || channel.is_mpim);
}

export function isPublic(channel: Channel): boolean {
  return !channel.is_private && !isDirect(channel);
}

export function isGeneral(channel: Channel): boolean {
  return channel.is_general ?? channel.name === "general";
}

export function isVisible(tables: Tables, channel: Channel, me: string): boolean {
  return isPublic(channel) || isMember(tables, channel, me);
}

export function findDirect(tables: Tables, me: string, other: string): Channel | undefined {
  const isBetweenThem = (channel: Channel): boolean =>
    [me, other].every((user) => isMember(tables, channel, user)) &&
    (me !== other || new Set(listedMembers(tables, channel)).size === 1);
  return (
    first(tables.scan(channels, "partner", { prefix: [other] }), isBetweenThem) ??
    first(tables.scan(channels, "partner", { prefix: [me] }), isBetweenThem)
  );
}

export function openDirect(tx: Tx, me: string, other: string): Channel {
  const members = [...new Set([me, other])];
  const user = other === botId(tx) ? me : other;
  return findDirect(tx, me, other) ?? addChannel(tx, { is_im: true, user, members });
}

/** A private channel looks absent to a caller who is not in it. The person in a turn may go anywhere. */
function requireVisible(tx: Tx, channel: Channel | undefined, me: string): Channel {
  if (channel && (tx.by === "person" || isVisible(tx, channel, me))) return channel;
  throw slackError("channel_not_found");
}

function requireMember(tx: Tx, channel: Channel, me: string): Channel {
  if (tx.by === "person" || isMember(tx, channel, me)) return channel;
  throw slackError("not_in_channel");
}

export function requireUnarchived(channel: Channel): Channel {
  if (channel.is_archived) throw slackError("is_archived");
  return channel;
}

export function requireNotDirect(channel: Channel): Channel {
  if (isDirect(channel)) throw slackError("method_not_supported_for_channel_type");
  return channel;
}

/** Only the methods that post take a channel's name, so a name here gets a warning that explains the refusal. */
export function visibleChannel(tx: Tx, id: string, me: string): Channel {
  const channel = tx.get(channels, id);
  if (!channel && findChannel(tx, id)) {
    tx.warn(
      `Slack answered channel_not_found for "${id}": only the methods that post take a name in place of an id`,
    );
  }
  return requireVisible(tx, channel, me);
}

export function joinedChannel(tx: Tx, id: string, me: string): Channel {
  return requireMember(tx, visibleChannel(tx, id, me), me);
}

/** A user, unlike a bot, reads a public channel without joining it. */
export function readableChannel(tx: Tx, id: string, me: string): Channel {
  return me === botId(tx) ? joinedChannel(tx, id, me) : visibleChannel(tx, id, me);
}

export function writableChannel(tx: Tx, id: string, me: string): Channel {
  return requireUnarchived(joinedChannel(tx, id, me));
}

function requirePostable(tx: Tx, channel: Channel, me: string): Channel {
  const isOpenToBot = isPublic(channel) && me === botId(tx) && botScopes(tx).includes("chat:write.public");
  return requireUnarchived(isOpenToBot ? channel : requireMember(tx, channel, me));
}

/** Finds a channel by id, if the caller could post in it. */
export function postableChannel(tx: Tx, id: string, me: string): Channel {
  return requirePostable(tx, visibleChannel(tx, id, me), me);
}

/** Finds where a post goes: a channel by id or name, or the direct channel with a user. */
export function resolveDestination(tx: Tx, reference: string, me: string): Channel {
  if (userById(tx, reference)) {
    // When the person in a turn posts to a user id, the post goes to that user's conversation with the bot.
    const from = tx.by === "person" && reference !== botId(tx) ? botId(tx) : me;
    return requireUnarchived(openDirect(tx, from, reference));
  }
  const found = findChannel(tx, reference);
  // A refused post has no effect that a check could see, so the warning is its only trace.
  if (!found) tx.warn(`Slack refused a post to "${reference}", which is not a channel or a user in the seed`);
  return requirePostable(tx, requireVisible(tx, found, me), me);
}

/** Replaces a channel's name with its id, so that rules and the journal see one spelling. */
export function withChannelId<Input extends { channel: string }>(tables: Tables, input: Input): Input {
  // Node 20 is slow to build a literal that starts with a spread, and every post comes through here.
  return Object.assign({}, input, { channel: findChannel(tables, input.channel)?.id ?? input.channel });
}
