// Answering a click or a command at its `response_url`, or in its acknowledgement.

import { z } from "zod";
import { isRecord } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import type { Table } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation, type Operation } from "../contract/operation.ts";
import { jsonWithinLimits } from "../shared/json-limits.ts";
import { withoutUndefined } from "../shared/seeding.ts";
import { flag, slackError } from "./arguments.ts";
import { whispered } from "./chat.ts";
import { checkedContent, contentFields, threadFields } from "./content.ts";
import { deleted } from "./editing.ts";
import { edited, erase, post, posted, store } from "./messages.ts";
import { rewrittenOf } from "./rewriting.ts";
import { botId, type Channel, channels, type Message, messages, TEAM, tsAt } from "./tables.ts";
import { type Content, placeOf } from "./words.ts";

const MOST_USES = 5;
const LIFE_MS = 30 * 60_000;

export const RESPONSE_PATH = /^\/(?:actions|commands)\/\w+\/(\d+)\/\w+$/;

interface Invitation {
  id: string;
  channel: string;
  user: string;
  /** The message that was clicked, or else the latest answer. */
  original?: string;
  isClick: boolean;
  issued: number;
  uses: number;
}

const invitations: Table<Invitation> = { name: "slack.response_urls", key: (row) => row.id };

export function issueResponseUrl(tx: Tx, channel: string, user: string, clicked?: string): string {
  const id = String(tx.next("slack.response_urls"));
  tx.put(invitations, {
    id,
    channel,
    user,
    original: clicked,
    isClick: clicked !== undefined,
    issued: tx.now,
    uses: 0,
  });
  return `https://hooks.slack.com/${clicked ? "actions" : "commands"}/${TEAM.id}/${id}/${tx.chance.hex(24)}`;
}

export const responseFields = {
  ...contentFields,
  ...threadFields,
  response_type: z.enum(["ephemeral", "in_channel"]).optional(),
  replace_original: flag,
  delete_original: flag,
};

function replace(tx: Tx, original: Message, sent: Content): void {
  const { blocks: _blocks, attachments: _attachments, ...kept } = original;
  const { channel, ts, user } = original;
  tx.put(
    messages,
    withoutUndefined({
      ...kept,
      ...sent,
      rewritten: rewrittenOf(tx, sent),
      edited: { user, ts: tsAt(tx.now * 1000) },
    }) as Message,
  );
  tx.emit(edited, { channel, ts, ...sent, previous_text: original.text });
}

function whisper(tx: Tx, channel: Channel, user: string, sent: Content, thread_ts?: string): Message {
  const message = store(tx, channel, {
    ...sent,
    user: botId(tx),
    thread_ts,
    extra: { hidden: "ephemeral", recipient: user },
  });
  const thread = withoutUndefined({ thread_ts: message.thread_ts });
  tx.emit(whispered, { ...placeOf(channel), user, ...sent, ...thread, to_participant: true, ts: message.ts });
  return message;
}

export const respond = defineOperation({
  id: "slack.response.post",
  writes: true,
  source: "documentation",
  unverified: [
    "The errors used_url and expired_url are from memory.",
    "After a command, the original is the latest answer.",
  ],
  target: ["response"],
  effects: [posted, whispered, edited, deleted],
  input: z.object({ response: z.string(), in_acknowledgement: flag, ...responseFields }),
  run(tx, input) {
    const invitation = tx.get(invitations, input.response);
    if (!invitation || tx.now - invitation.issued > LIFE_MS) throw slackError("expired_url");
    if (invitation.uses >= MOST_USES) throw slackError("used_url");
    const used = tx.put(invitations, {
      ...invitation,
      uses: invitation.uses + (input.in_acknowledgement ? 0 : 1),
    });
    const channel = tx.get(channels, invitation.channel) as Channel;
    const found = tx.get(messages, `${channel.id}/${invitation.original}`);
    const original = found?.hidden === "deleted" ? undefined : found;
    if (input.delete_original) {
      if (!original) throw slackError("message_not_found");
      erase(tx, original);
      tx.emit(deleted, { ...placeOf(channel), ts: original.ts, previous_text: original.text });
      if (!input.text && !input.blocks) return {};
    }
    const sent = checkedContent(tx, input);
    // As documented, an answer to a click takes the clicked message's place unless it says otherwise.
    if (original && !input.delete_original && (input.replace_original ?? invitation.isClick)) {
      replace(tx, original, sent);
      return {};
    }
    const { thread_ts } = input;
    const { ts } =
      input.response_type === "in_channel"
        ? post(tx, channel, { ...sent, user: botId(tx), thread_ts, linking: input })
        : whisper(tx, channel, invitation.user, sent, thread_ts);
    if (!invitation.isClick) tx.put(invitations, { ...used, original: ts });
    return {};
  },
});

/** The message that a command's acknowledgement holds: JSON, or plain text. */
export function acknowledgementOf(
  command: Fields,
  body: unknown,
): { operation: Operation; input: Fields } | undefined {
  const said = typeof body === "string" ? jsonWithinLimits(body) : body;
  const message = isRecord(said) ? said : { text: typeof body === "string" ? body : "" };
  const response =
    URL.canParse(String(command.response_url)) &&
    RESPONSE_PATH.exec(new URL(String(command.response_url)).pathname)?.[1];
  if (!response || !(message.text || message.blocks || message.attachments)) return undefined;
  return { operation: respond, input: { ...message, response, in_acknowledgement: true } };
}
