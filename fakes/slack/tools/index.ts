// faultgate's own Slack tools. They act as the bot, and all take a channel's name.

import { z } from "zod";
import { asText } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { defineTool, pagingArguments, type Tool } from "../../contract/tool.ts";
import { findChannel } from "../access.ts";
import { BOT_TOKEN } from "../tokens.ts";
import { bound, callAs, method, nextCursor, timestamp } from "./calling.ts";

const channel = z.string().describe("A channel's id or name");
const blocks = z.array(z.record(z.string(), z.unknown())).optional().describe("Block Kit blocks");
const ts = timestamp.describe("The message's ts");
const span = {
  oldest: bound.describe("Only messages after this ts"),
  latest: bound.describe("Only messages before this ts"),
};

interface Binding {
  description: string;
  input: z.ZodRawShape;
  aliases?: Tool["aliases"];
  /** The method's names for arguments. */
  renamed?: Record<string, string>;
  /** The field of the method's answer that is the result. */
  gives?: string;
}

function bind(name: string, { input, renamed = {}, gives, ...tool }: Binding): Tool {
  const operation = method(name);
  return defineTool({
    ...tool,
    name: operation.tool as string,
    input: z.object(input),
    operations: [operation],
    call(door, args) {
      const given: Fields = Object.fromEntries(
        Object.entries(args).map(([key, value]) => [renamed[key] ?? key, value]),
      );
      if (given.channel) given.channel = findChannel(door.tables, asText(given.channel))?.id ?? given.channel;
      const answer = callAs(BOT_TOKEN, door, operation, given);
      const cursor = nextCursor(answer);
      return {
        value: gives ? answer[gives] : { ok: true, ...answer },
        next: cursor ? { cursor } : undefined,
      };
    },
  });
}

export const tools: readonly Tool[] = [
  bind("conversations.list", {
    description: "Lists Slack channels with their ids and names.",
    input: {
      types: z
        .string()
        .optional()
        .describe("With commas: public_channel (the default), private_channel, im, mpim"),
      ...pagingArguments(999),
    },
    gives: "channels",
  }),
  bind("conversations.history", {
    description:
      "Reads a Slack channel's messages, newest first. Replies are not among them: use slack_get_thread.",
    input: { channel, ...span, ...pagingArguments(999) },
    gives: "messages",
  }),
  bind("conversations.replies", {
    description: "Reads a Slack thread: its first message, then the replies, oldest first.",
    input: {
      channel,
      thread_ts: timestamp.describe("The ts of the thread's first message"),
      ...span,
      ...pagingArguments(1000),
    },
    aliases: { ts: "thread_ts" },
    renamed: { thread_ts: "ts" },
    gives: "messages",
  }),
  bind("users.info", {
    description: "Gets a Slack user's name and profile.",
    input: { user: z.string().describe("The user's id, such as U1") },
    aliases: { user_id: "user" },
    gives: "user",
  }),
  bind("chat.postMessage", {
    description: "Posts a message in a Slack channel or thread. Every call posts a new one.",
    input: {
      channel: z.string().describe("A channel's id or name, or a user's id for a direct message"),
      text: z.string(),
      thread_ts: timestamp.optional().describe("To reply in a thread, the ts of its first message"),
      blocks,
    },
  }),
  bind("chat.update", {
    description: "Replaces the text of a Slack message that you posted.",
    input: { channel, ts, text: z.string(), blocks },
  }),
  bind("reactions.add", {
    description: "Adds an emoji reaction to a Slack message.",
    input: { channel, ts, name: z.string().describe("The emoji's name with no colons, such as eyes") },
    aliases: { timestamp: "ts" },
    renamed: { ts: "timestamp" },
  }),
];
