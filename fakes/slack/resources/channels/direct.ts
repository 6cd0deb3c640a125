// These methods open and close direct messages, with one user or with a group.
import { z } from "zod";
import { defineEffect } from "../../../../world/effect.ts";
import { first } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { flag, optionalString, stringList } from "../../wire/arguments.ts";
import { slackError } from "../../wire/errors.ts";
import { defineMethod } from "../method.ts";
import { type Channel, channels } from "../tables.ts";
import { requireUser } from "../users/store.ts";
import { addChannel, findDirect, isDirect, listedMembers, openDirect, visibleChannel } from "./access.ts";
import { showChannel } from "./reads.ts";

const MAX_OTHERS = 8;

const conversation = {
  data: z.object({ channel: z.string(), users: z.array(z.string()) }),
  internal: true,
  repeatable: true,
};
const opened = defineEffect({ kind: "slack.dm.open", ...conversation });
const closed = defineEffect({ kind: "slack.dm.close", ...conversation });

function effectData(tx: Tx, channel: Channel, me: string): { channel: string; users: string[] } {
  return { channel: channel.id, users: listedMembers(tx, channel)?.filter((user) => user !== me) ?? [] };
}

function requireDirect(tx: Tx, id: string, me: string): Channel {
  const channel = visibleChannel(tx, id, me);
  if (!isDirect(channel)) throw slackError("method_not_supported_for_channel_type");
  return channel;
}

function parseRecipients(tx: Tx, users: readonly string[], me: string): string[] {
  if (users.length === 0) throw slackError("users_list_not_supplied");
  const others = [...new Set(users)].filter((user) => user !== me);
  if (others.length > MAX_OTHERS) throw slackError("too_many_users");
  if (others.some((user) => requireUser(tx, user).deleted)) throw slackError("user_disabled");
  return others;
}

function findConversation(tx: Tx, me: string, others: string[]): Channel | undefined {
  if (others.length <= 1) return findDirect(tx, me, others[0] ?? me);
  return first(tx.scan(channels, "party", { prefix: [[me, ...others].sort().join()] }));
}

function createConversation(tx: Tx, me: string, others: string[]): Channel {
  if (others.length <= 1) return openDirect(tx, me, others[0] ?? me);
  const members = [me, ...others];
  const name = `mpdm-${members.map((user) => requireUser(tx, user).name).join("--")}-1`;
  return addChannel(tx, { name, is_mpim: true, is_private: true, creator: me, members });
}

const open = defineMethod("conversations.open", {
  effects: [opened],
  input: { users: stringList.optional(), channel: optionalString, return_im: flag, prevent_creation: flag },
  run(tx, input, me) {
    const others = input.channel ? [] : parseRecipients(tx, input.users ?? [], me);
    const existing = input.channel ? requireDirect(tx, input.channel, me) : findConversation(tx, me, others);
    const show = (channel: Channel): unknown =>
      input.return_im || channel.is_mpim ? showChannel(tx, channel, me) : { id: channel.id };
    if (existing && !existing.closed_by?.includes(me))
      return { no_op: true, already_open: true, channel: show(existing) };
    if (!existing && input.prevent_creation) throw slackError("channel_not_found");
    const channel = existing
      ? tx.put(channels, { ...existing, closed_by: existing.closed_by?.filter((user) => user !== me) })
      : createConversation(tx, me, others);
    tx.emit(opened, effectData(tx, channel, me));
    return { channel: show(channel) };
  },
});

const close = defineMethod("conversations.close", {
  source: "SDK",
  effects: [closed],
  input: { channel: z.string() },
  run(tx, input, me) {
    const channel = requireDirect(tx, input.channel, me);
    const { closed_by = [] } = channel;
    if (closed_by.includes(me)) return { no_op: true, already_closed: true };
    tx.put(channels, { ...channel, closed_by: [...closed_by, me] });
    tx.emit(closed, effectData(tx, channel, me));
    return {};
  },
});

export const directMethods = [open, close];
