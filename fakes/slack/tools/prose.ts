// The text that mcp.slack.com answers with. Its layout is from third parties' captures and parsers.
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import { userById } from "../people.ts";
import { permalinkOf } from "../show-message.ts";
import { type Message, TEAM } from "../tables.ts";
import { wordsIn } from "../words.ts";

/** Labelled lines, less those with nothing to say. */
export function labelled(fields: Fields): string {
  const said = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  return said.map(([label, value]) => `${label}: ${value}`).join("\n");
}

export function timeOf(ts: unknown): string {
  return `${new Date(Number(ts) * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

function authorOf(tables: Tables, { user, username }: Message): string {
  const known = userById(tables, user);
  const email = known?.profile.email ? ` <${known.profile.email}>` : "";
  return `${username ?? known?.real_name ?? "A bot"}${email} (${user ?? "no user"})`;
}

function textOf({ text, blocks = [] }: Message): string {
  return text || wordsIn(blocks).join("\n");
}

function bodyOf(message: Message & { files?: Fields[] }, withThread: boolean): string {
  const { ts, reply_count, latest_reply, reactions, files } = message;
  const notes = labelled({
    Files: files?.map(({ id, name }) => `${name} (ID: ${id})`).join(", "),
    Thread:
      withThread && reply_count ? `${reply_count} replies (latest: ${timeOf(latest_reply)})` : undefined,
    Reactions: reactions?.map(({ name, count }) => `${name} (${count})`).join(", "),
  });
  return [`Message TS: ${ts}`, textOf(message), notes].filter(Boolean).join("\n");
}

export function concisely(tables: Tables, messages: Message[]): string {
  return messages.map((one) => `${authorOf(tables, one)}: ${textOf(one)} [${timeOf(one.ts)}]`).join("\n");
}

export function describeHistory(tables: Tables, messages: Message[]): string {
  return messages
    .map((one) => `=== Message from ${authorOf(tables, one)} at ${timeOf(one.ts)} ===\n${bodyOf(one, true)}`)
    .join("\n\n");
}

export function describeThread(tables: Tables, [parent, ...replies]: Message[]): string {
  const whole = (one: Message): string =>
    `${labelled({ From: authorOf(tables, one), Time: timeOf(one.ts) })}\n${bodyOf(one, false)}`;
  return [
    `=== THREAD PARENT MESSAGE ===\n${whole(parent as Message)}`,
    // The vendor's own spelling.
    replies.length === 0 ? "No thread messsages" : `=== THREAD REPLIES (${replies.length} total) ===`,
    ...replies.map((one, index) => `--- Reply ${index + 1} of ${replies.length} ---\n${whole(one)}`),
  ].join("\n\n");
}

export function describeResults(query: string, what: string, results: string[]): string {
  const each = results.map((text, index) => `### Result ${index + 1} of ${results.length}\n${text}\n\n---\n`);
  return [`# Search Results for: ${query}\n`, `## ${what} (${results.length} results)`, ...each].join("\n");
}

export function describeUser({ id, name, real_name, is_bot, tz, profile }: Fields): string {
  const { email, title, phone, status_text } = profile as Fields;
  const contact = { Email: email, Title: title, Phone: phone, Status: status_text };
  return labelled({
    "User ID": id,
    Username: name,
    "Real Name": real_name,
    ...contact,
    Timezone: tz,
    Bot: is_bot ? "Yes" : "No",
  });
}

export function describeChannel({ id, name, user, purpose, topic, is_archived }: Fields): string {
  return labelled({
    Name: name ? `#${name}` : `DM with ${user}`,
    ID: id,
    Purpose: (purpose as Fields | undefined)?.value,
    Topic: (topic as Fields | undefined)?.value,
    Permalink: `[link](${TEAM.url}archives/${id})`,
    "Is Archived": is_archived,
  });
}

export function paginationInfo(
  cursor: string | undefined,
  atEnd = "End of results - No more pages available.",
): string {
  return cursor ? `There are more. Use cursor: "${cursor}"` : atEnd;
}

export function describeSent({ channel, ts, message }: Fields): Fields {
  const message_link = permalinkOf({ ...(message as Message), channel: String(channel) });
  return { message_link, message_context: { message_ts: ts, channel_id: channel } };
}
