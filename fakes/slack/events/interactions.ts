// In these turns a person clicks a button or runs a slash command.
import { SpecError } from "../../../rules/match/spec-error.ts";
import { asText, isRecord, valueAt } from "../../../rules/match/values.ts";
import type { Fields, Prompt } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { formatTs, toMicros } from "../resources/ids.ts";
import { issueResponseUrl } from "../resources/messages/responses.ts";
import { showMessage } from "../resources/messages/show.ts";
import { channelName } from "../resources/messages/text.ts";
import { APP, type Channel, channels, type Message, messages, TEAM } from "../resources/tables.ts";
import { requireUser } from "../resources/users/store.ts";
import { issueTrigger } from "../resources/views/triggers.ts";
import { VERIFICATION_TOKEN } from "../wire/auth.ts";

type TurnPrompt = Omit<Prompt, "via">;

interface Button {
  channel: Channel;
  message: Message;
  element: Fields;
  block_id: unknown;
}

function buttonsIn(tx: Tx, channel: Channel): Button[] {
  return [...tx.scan(messages, "all", { prefix: [channel.id] })].flatMap((message) => {
    if (message.hidden === "deleted") return [];
    const attached = (message.attachments ?? []).flatMap((attachment) => valueAt(attachment, "blocks") ?? []);
    return [...(message.rewritten?.blocks ?? message.blocks ?? []), ...attached]
      .filter(isRecord)
      .flatMap(({ block_id, accessory, elements }) =>
        [accessory, elements]
          .flat()
          .filter((element): element is Fields => isRecord(element) && element.type === "button")
          .map((element) => ({ channel, message, element, block_id })),
      );
  });
}

function namesOf({ element }: Button): string[] {
  return [element.action_id, valueAt(element, "text.text"), element.value].flatMap((name) =>
    name ? asText(name) : [],
  );
}

/**
 * Clicks the latest button with this action_id, label or value. `findClicker` is given an ephemeral message's
 * recipient.
 */
export function click(
  tx: Tx,
  wanted: string,
  within: Channel | undefined,
  findClicker: (recipient?: string) => string,
): TurnPrompt {
  const searched = within ? [within] : [...tx.scan(channels, "position")];
  const buttons = searched.flatMap((channel) => buttonsIn(tx, channel));
  const button = buttons
    .filter((candidate) => namesOf(candidate).some((name) => name.toLowerCase() === wanted.toLowerCase()))
    .sort((a, b) => toMicros(a.message.ts) - toMicros(b.message.ts))
    .at(-1);
  if (!button) {
    const labels = [...new Set(buttons.flatMap((candidate) => namesOf(candidate).slice(0, 2)))];
    const hint = labels.length > 0 ? `There are: ${labels.join(", ")}.` : "None has any.";
    throw new SpecError(["click"], `no message has a button "${wanted}". ${hint}`);
  }
  const { channel, message, element, block_id } = button;
  const { id, name } = requireUser(tx, findClicker(message.recipient as string | undefined));
  const is_ephemeral = message.hidden === "ephemeral";
  const { action_id, text, value, style } = element;
  const action_ts = formatTs(tx.now * 1000);
  return {
    text: asText(valueAt(text, "text") ?? wanted),
    interactive: true,
    event: {
      type: "block_actions",
      token: VERIFICATION_TOKEN,
      api_app_id: APP.id,
      team: { id: TEAM.id, domain: TEAM.domain },
      user: { id, name, username: name, team_id: TEAM.id },
      channel: { id: channel.id, name: channel.name ?? "directmessage" },
      container: {
        type: "message",
        message_ts: message.ts,
        channel_id: channel.id,
        is_ephemeral,
        thread_ts: message.thread_ts,
      },
      // From memory, an ephemeral message is not sent back.
      message: is_ephemeral ? undefined : showMessage(tx, message),
      state: { values: {} },
      is_enterprise_install: false,
      trigger_id: issueTrigger(tx, id),
      response_url: issueResponseUrl(tx, channel.id, id, message.ts),
      actions: [{ type: "button", action_id, block_id, text, value, style, action_ts }],
    },
  };
}

/** Runs a slash command. Its text is whatever follows it in `typed`, and then `rest`. */
export function runCommand(tx: Tx, typed: string, rest: string, channel: Channel, user: string): TurnPrompt {
  const [name = "", ...words] = typed.trim().split(/\s+/);
  const text = [...words, rest].filter(Boolean).join(" ");
  return {
    text,
    interactive: true,
    conversation: channelName(channel.id),
    event: {
      token: VERIFICATION_TOKEN,
      command: name.replace(/^\/?/, "/"),
      text,
      team_id: TEAM.id,
      team_domain: TEAM.domain,
      channel_id: channel.id,
      channel_name: channel.name ?? "directmessage",
      user_id: user,
      user_name: requireUser(tx, user).name,
      api_app_id: APP.id,
      is_enterprise_install: "false",
      response_url: issueResponseUrl(tx, channel.id, user),
      trigger_id: issueTrigger(tx, user),
    },
  };
}
