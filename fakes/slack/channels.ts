import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { first, type Tables } from "../../world/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../service.ts";
import { pageOf, pagingFields, startOf } from "./paging.ts";
import { botId, type Channel, channels, newId, TEAM, users } from "./tables.ts";
import { flag, slackError } from "./wire.ts";

export const CHANNEL_DEFAULTS = {
  is_group: false,
  is_im: false,
  is_mpim: false,
  is_private: false,
  is_archived: false,
  is_general: false,
  is_shared: false,
  is_org_shared: false,
  is_ext_shared: false,
  shared_team_ids: [TEAM.id],
  previous_names: [],
  creator: "",
};

export function addChannel(tx: Tx, fields: Partial<Channel>): Channel {
  const id = fields.id ?? newId(tx, fields.is_im ? "D" : "C");
  return tx.put(channels, {
    created: Math.floor(tx.now / 1000),
    ...fields,
    id,
    position: tx.next("slack.channels"),
  });
}

/** By id, name or `#name`. */
export function findChannel(tables: Tables, reference: string): Channel | undefined {
  return (
    tables.get(channels, reference) ??
    first(tables.scan(channels, "name", { prefix: [reference.replace(/^#/, "")] }))
  );
}

export function directChannel(tx: Tx, user: string): Channel {
  const known = first(tx.scan(channels, "partner", { prefix: [user] }));
  return known ?? addChannel(tx, { is_im: true, user, members: [botId(tx), user] });
}

function hasBot(tables: Tables, channel: Channel): boolean {
  return channel.members?.includes(botId(tables)) ?? true;
}

function isVisible(tables: Tables, channel: Channel): boolean {
  return hasBot(tables, channel) || !(channel.is_private || channel.is_im);
}

/** A channel that the caller may read and write. A private one that it is not in does not seem to exist. */
export function joined(tx: Tx, channel: Channel | undefined): Channel {
  if (channel && (tx.by === "person" || hasBot(tx, channel))) return channel;
  throw slackError(channel && isVisible(tx, channel) ? "not_in_channel" : "channel_not_found");
}

/** Only posting takes a channel's name. Elsewhere Slack wants the id, and the report should say why. */
export function channelById(tx: Tx, id: string): Channel | undefined {
  const channel = tx.get(channels, id);
  if (!channel && findChannel(tx, id)) {
    tx.warn(
      `Slack answered channel_not_found for "${id}": only chat.postMessage takes a name in place of an id`,
    );
  }
  return channel;
}

export function showChannel(tables: Tables, channel: Channel): Fields {
  const { position: _position, members, topic = "", purpose = "", ...fields } = channel;
  if (channel.is_im) return { id: channel.id, created: channel.created, is_im: true, user: channel.user };
  return {
    ...CHANNEL_DEFAULTS,
    is_channel: true,
    is_general: channel.name === "general",
    ...fields,
    name_normalized: channel.name,
    is_member: hasBot(tables, channel),
    topic: { value: topic, creator: "", last_set: 0 },
    purpose: { value: purpose, creator: "", last_set: 0 },
    num_members: members?.length ?? tables.count(users),
  };
}

const TYPES = ["public_channel", "private_channel", "im", "mpim"];

function typeOf(channel: Channel): string {
  if (channel.is_im) return "im";
  if (channel.is_mpim) return "mpim";
  return channel.is_private ? "private_channel" : "public_channel";
}

const list = defineOperation({
  id: "slack.conversations.list",
  tool: "slack_list_channels",
  writes: false,
  input: z.object({ types: z.string().optional(), exclude_archived: flag, ...pagingFields }),
  run(tx, { types = "public_channel", exclude_archived, limit, cursor }) {
    const wanted = types.split(",").map((type) => type.trim());
    if (wanted.some((type) => !TYPES.includes(type))) throw slackError("invalid_types");
    const start = startOf(cursor, "team");
    const from = start === undefined ? 0 : tx.get(channels, start)?.position;
    if (from === undefined) throw slackError("invalid_cursor");
    const { rows, next_cursor } = pageOf(
      tx.scan(channels, "position", { after: [from - 1] }),
      limit || 100,
      (channel) => `team:${channel.id}`,
      (channel) =>
        wanted.includes(typeOf(channel)) &&
        isVisible(tx, channel) &&
        !(exclude_archived && channel.is_archived),
    );
    return { channels: rows.map((channel) => showChannel(tx, channel)), response_metadata: { next_cursor } };
  },
});

const info = defineOperation({
  id: "slack.conversations.info",
  writes: false,
  target: ["channel"],
  input: z.object({ channel: z.string() }),
  run(tx, input) {
    const channel = channelById(tx, input.channel);
    if (!channel || !isVisible(tx, channel)) throw slackError("channel_not_found");
    return { channel: showChannel(tx, channel) };
  },
});

export const channelOperations = [list, info];
