// Finding a conversation, and what a caller may do in it.
import { Chance } from "../../world/chance.ts";
import { first, type Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { slackError } from "./arguments.ts";
import { userById } from "./people.ts";
import { botScopes } from "./scopes.ts";
import { botId, type Channel, channels, type Message, messageAt, newId, secondsNow } from "./tables.ts";

/** Made from the name alone, so that a rule which names a channel can be read before the world exists. */
export function idForName(name: string): string {
  return `C0${new Chance(name).hex(9).toUpperCase()}`;
}

export function addChannel(tx: Tx, fields: Partial<Channel>): Channel {
  const id = fields.id ?? newId(tx, fields.is_im ? "D" : "C");
  return tx.put(channels, { created: secondsNow(tx), ...fields, id, position: tx.next("slack.channels") });
}

export function channelNamed(tables: Tables, name: string): Channel | undefined {
  return first(tables.scan(channels, "name", { prefix: [name] }));
}

/** By id, name or `#name`. */
export function findChannel(tables: Tables, reference: string): Channel | undefined {
  return tables.get(channels, reference) ?? channelNamed(tables, reference.replace(/^#/, ""));
}

/** Nothing, for a channel that everyone is in. */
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
  const isTheirs = (channel: Channel): boolean =>
    [me, other].every((user) => isMember(tables, channel, user)) &&
    (me !== other || new Set(listedMembers(tables, channel)).size === 1);
  return (
    first(tables.scan(channels, "partner", { prefix: [other] }), isTheirs) ??
    first(tables.scan(channels, "partner", { prefix: [me] }), isTheirs)
  );
}

export function directChannel(tx: Tx, me: string, other: string): Channel {
  const members = [...new Set([me, other])];
  const user = other === botId(tx) ? me : other;
  return findDirect(tx, me, other) ?? addChannel(tx, { is_im: true, user, members });
}

/** A private channel that the caller is not in does not seem to exist. A turn's person is let in anywhere. */
function seen(tx: Tx, channel: Channel | undefined, me: string): Channel {
  if (channel && (tx.by === "person" || isVisible(tx, channel, me))) return channel;
  throw slackError("channel_not_found");
}

function entered(tx: Tx, channel: Channel, me: string): Channel {
  if (tx.by === "person" || isMember(tx, channel, me)) return channel;
  throw slackError("not_in_channel");
}

export function unarchived(channel: Channel): Channel {
  if (channel.is_archived) throw slackError("is_archived");
  return channel;
}

/** Only posting takes a channel's name. Elsewhere Slack wants the id, and the report should say why. */
export function visibleChannel(tx: Tx, id: string, me: string): Channel {
  const channel = tx.get(channels, id);
  if (!channel && findChannel(tx, id)) {
    tx.warn(
      `Slack answered channel_not_found for "${id}": only the methods that post take a name in place of an id`,
    );
  }
  return seen(tx, channel, me);
}

export function joinedChannel(tx: Tx, id: string, me: string): Channel {
  return entered(tx, visibleChannel(tx, id, me), me);
}

/** A user, unlike a bot, reads a public channel without joining it. */
export function readableChannel(tx: Tx, id: string, me: string): Channel {
  return me === botId(tx) ? joinedChannel(tx, id, me) : visibleChannel(tx, id, me);
}

export function writableChannel(tx: Tx, id: string, me: string): Channel {
  return unarchived(joinedChannel(tx, id, me));
}

function openToPosts(tx: Tx, channel: Channel, me: string): Channel {
  const isLetIn = isPublic(channel) && me === botId(tx) && botScopes(tx).includes("chat:write.public");
  return unarchived(isLetIn ? channel : entered(tx, channel, me));
}

/** For changing a message that the caller could have posted. */
export function chatChannel(tx: Tx, id: string, me: string): Channel {
  return openToPosts(tx, visibleChannel(tx, id, me), me);
}

/** Where a post goes: a channel by id or name, or the direct channel with a user. */
export function destination(tx: Tx, reference: string, me: string): Channel {
  if (userById(tx, reference)) {
    // A turn's person who names a user is writing in that user's conversation with the bot.
    const from = tx.by === "person" && reference !== botId(tx) ? botId(tx) : me;
    return unarchived(directChannel(tx, from, reference));
  }
  const found = findChannel(tx, reference);
  // What would have been posted there is no effect, so no check sees it.
  if (!found) tx.warn(`Slack refused a post to "${reference}", which is not a channel or a user in the seed`);
  return openToPosts(tx, seen(tx, found, me), me);
}

/** The `canonical` of a method that takes a channel's name. */
export function withChannelId<Input extends { channel: string }>(tables: Tables, input: Input): Input {
  return { ...input, channel: findChannel(tables, input.channel)?.id ?? input.channel };
}

export function knownMessage(tables: Tables, channel: Channel, ts: string): Message {
  const message = messageAt(tables, channel.id, ts);
  if (!message) throw slackError("message_not_found");
  return message;
}
