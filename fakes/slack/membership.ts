// Joining and leaving. A call that finds nothing to do succeeds, as at Slack, and has no effect.
import { z } from "zod";
import { defineEffect } from "../../world/effect.ts";
import type { Tx } from "../../world/transaction.ts";
import { isGeneral, isMember, joinedChannel, unarchived, visibleChannel, writableChannel } from "./access.ts";
import { flag, list, slackError, textual } from "./arguments.ts";
import { notDirect } from "./channel-settings.ts";
import { memberCount, showChannel } from "./channels.ts";
import { announce } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { knownUser, userById } from "./people.ts";
import { MANAGE_CHANNELS } from "./scopes.ts";
import { type Channel, channels } from "./tables.ts";
import { place, placeOf } from "./words.ts";

const MAX_INVITED = 1000;

// Slack refuses to add a member twice, so a second such effect follows a removal and is no duplicate.
const member = { data: z.object({ ...place, user: z.string() }), repeatable: true };
const joined = defineEffect({ kind: "slack.channel.join", ...member });
const invited = defineEffect({ kind: "slack.channel.invite", ...member });
const left = defineEffect({ kind: "slack.channel.leave", ...member });
const kicked = defineEffect({ kind: "slack.channel.kick", ...member });

function add(tx: Tx, channel: Channel, user: string): Channel {
  const { members, absent = [] } = channel;
  announce(tx, channel, user, "channel_join", `<@${user}> has joined the channel`);
  const change = members ? { members: [...members, user] } : { absent: absent.filter((id) => id !== user) };
  return tx.put(channels, { ...channel, ...change });
}

function remove(tx: Tx, channel: Channel, user: string): void {
  const { members, absent = [] } = channel;
  announce(tx, channel, user, "channel_leave", `<@${user}> has left the channel`);
  const change = members ? { members: members.filter((id) => id !== user) } : { absent: [...absent, user] };
  tx.put(channels, { ...channel, ...change });
}

const join = defineMethod({
  name: "conversations.join",
  scopes: ["channels:join"],
  target: ["channel"],
  effects: [joined],
  input: { channel: z.string() },
  run(tx, input, me) {
    const channel = unarchived(notDirect(visibleChannel(tx, input.channel, me)));
    if (channel.is_private && tx.by !== "person") throw slackError("method_not_supported_for_channel_type");
    if (isMember(tx, channel, me))
      return { channel: showChannel(tx, channel, me), warning: "already_in_channel" };
    tx.emit(joined, { ...placeOf(channel), user: me });
    return { channel: showChannel(tx, add(tx, channel, me), me) };
  },
});

function objectionTo(tx: Tx, channel: Channel, user: string, me: string): string | undefined {
  if (user === me) return "cant_invite_self";
  const known = userById(tx, user);
  if (!known) return "user_not_found";
  if (known.deleted) return "cant_invite";
  return isMember(tx, channel, user) ? "already_in_channel" : undefined;
}

const invite = defineMethod({
  name: "conversations.invite",
  scopes: [...MANAGE_CHANNELS, "channels:write.invites", "groups:write.invites"],
  target: ["channel"],
  effects: [invited],
  unverified: ["Without force, one user who is already a member fails the whole call."],
  input: { channel: z.string(), users: list, force: flag },
  run(tx, input, me) {
    let channel = notDirect(writableChannel(tx, input.channel, me));
    const wanted = [...new Set(input.users)];
    if (wanted.length === 0) throw slackError("no_user");
    if (wanted.length > MAX_INVITED) throw slackError("too_many_users");
    const errors = wanted.flatMap((user) => {
      const error = objectionTo(tx, channel, user, me);
      return error ? [{ user, ok: false, error }] : [];
    });
    const welcome = wanted.filter((user) => !errors.some((one) => one.user === user));
    if (errors[0] && (!input.force || welcome.length === 0))
      throw slackError(errors[0].error, { details: { errors } });
    for (const user of welcome) {
      channel = add(tx, channel, user);
      tx.emit(invited, { ...placeOf(channel), user });
    }
    return { channel: showChannel(tx, channel, me), ...(errors.length > 0 ? { errors } : {}) };
  },
});

const kick = defineMethod({
  name: "conversations.kick",
  scopes: MANAGE_CHANNELS,
  target: ["channel", "user"],
  effects: [kicked],
  input: { channel: z.string(), user: z.string() },
  run(tx, input, me) {
    const channel = notDirect(writableChannel(tx, input.channel, me));
    const user = knownUser(tx, input.user).id;
    if (user === me) throw slackError("cant_kick_self");
    if (isGeneral(channel)) throw slackError("cant_kick_from_general");
    if (!isMember(tx, channel, user)) throw slackError("not_in_channel");
    remove(tx, channel, user);
    tx.emit(kicked, { ...placeOf(channel), user });
    return {};
  },
});

const leave = defineMethod({
  name: "conversations.leave",
  scopes: MANAGE_CHANNELS,
  target: ["channel"],
  effects: [left],
  unverified: ["Only a private channel refuses to let its last member leave."],
  input: { channel: z.string() },
  run(tx, input, me) {
    const channel = unarchived(notDirect(visibleChannel(tx, input.channel, me)));
    if (!isMember(tx, channel, me)) return { not_in_channel: true };
    if (isGeneral(channel)) throw slackError("cant_leave_general");
    if (channel.is_private && memberCount(tx, channel) === 1) throw slackError("last_member");
    remove(tx, channel, me);
    tx.emit(left, { ...placeOf(channel), user: me });
    return {};
  },
});

const marked = defineEffect({
  kind: "slack.channel.mark",
  data: z.object({ ...place, ts: z.string() }),
  internal: true,
  repeatable: true,
});

const mark = defineMethod({
  name: "conversations.mark",
  scopes: MANAGE_CHANNELS,
  target: ["channel"],
  effects: [marked],
  input: { channel: z.string(), ts: textual },
  run(tx, { channel: id, ts }, me) {
    const channel = joinedChannel(tx, id, me);
    if (!/^\d+(\.\d+)?$/.test(ts)) throw slackError("invalid_timestamp");
    tx.put(channels, { ...channel, read_by: { ...channel.read_by, [me]: ts } });
    tx.emit(marked, { ...placeOf(channel), ts });
    return {};
  },
});

export const membershipMethods = [join, invite, kick, leave, mark];
