// A person clicks a button, or runs a slash command.
import { SpecError } from "../../rules/match/spec-error.ts";
import { asText, isRecord, valueAt } from "../../rules/match/values.ts";
import type { Fields, Prompt } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { knownUser } from "./people.ts";
import { issueResponseUrl } from "./responses.ts";
import { showMessage } from "./show-message.ts";
import { APP, type Channel, channels, type Message, messages, micros, TEAM, tsAt } from "./tables.ts";
import { triggers } from "./view-rows.ts";
import { channelName } from "./words.ts";

type Played = Omit<Prompt, "via">;

interface Button {
  channel: Channel;
  message: Message;
  element: Fields;
  block_id: unknown;
}

function buttonsIn(tx: Tx, channel: Channel): Button[] {
  const standing = [...tx.scan(messages, "all", { prefix: [channel.id] })].filter(
    ({ hidden }) => hidden !== "deleted",
  );
  return standing.flatMap((message) => {
    const attached = (message.attachments ?? []).flatMap((one) => valueAt(one, "blocks") ?? []);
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

function issueTrigger(tx: Tx, user: string): string {
  return tx.put(triggers, { id: `${tx.next("slack.triggers")}.${tx.chance.hex(32)}`, user }).id;
}

/** The latest button with that action_id, label or value. `who` gives the user, from an ephemeral message's reader. */
export function click(
  tx: Tx,
  wanted: string,
  within: Channel | undefined,
  who: (reader?: string) => string,
): Played {
  const buttons = (within ? [within] : [...tx.scan(channels, "position")]).flatMap((channel) =>
    buttonsIn(tx, channel),
  );
  const button = buttons
    .filter((one) => namesOf(one).some((name) => name.toLowerCase() === wanted.toLowerCase()))
    .sort((a, b) => micros(a.message.ts) - micros(b.message.ts))
    .at(-1);
  if (!button) {
    const labels = [...new Set(buttons.flatMap((one) => namesOf(one).slice(0, 2)))];
    throw new SpecError(
      ["click"],
      `no message has a button "${wanted}". ${labels.length > 0 ? `There are: ${labels.join(", ")}.` : "None has any."}`,
    );
  }
  const { channel, message, element, block_id } = button;
  const { id, name } = knownUser(tx, who(message.recipient as string | undefined));
  const is_ephemeral = message.hidden === "ephemeral";
  const { action_id, text, value, style } = element;
  return {
    text: asText(valueAt(text, "text") ?? wanted),
    interactive: true,
    event: {
      type: "block_actions",
      token: "faultgate-dummy",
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
      actions: [{ type: "button", action_id, block_id, text, value, style, action_ts: tsAt(tx.now * 1000) }],
    },
  };
}

/** `typed` is the command, and may have its text after it. */
export function runCommand(tx: Tx, typed: string, said: string, channel: Channel, user: string): Played {
  const [name = "", ...words] = typed.trim().split(/\s+/);
  const text = [...words, said].filter(Boolean).join(" ");
  return {
    text,
    interactive: true,
    conversation: channelName(channel.id),
    event: {
      token: "faultgate-dummy",
      command: name.replace(/^\/?/, "/"),
      text,
      team_id: TEAM.id,
      team_domain: TEAM.domain,
      channel_id: channel.id,
      channel_name: channel.name ?? "directmessage",
      user_id: user,
      user_name: knownUser(tx, user).name,
      api_app_id: APP.id,
      is_enterprise_install: "false",
      response_url: issueResponseUrl(tx, channel.id, user),
      trigger_id: issueTrigger(tx, user),
    },
  };
}
