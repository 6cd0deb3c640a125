// These are faultgate's own Slack tools. They act as the bot, and all take a channel's name.
import { z } from "zod";
import { asText } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { defineTool, pagingArguments, type Tool } from "../../contract/tool.ts";
import { findChannel } from "../resources/channels/access.ts";
import { optionalString } from "../wire/arguments.ts";
import { BOT_TOKEN } from "../wire/auth.ts";
import { callAs, nextCursor, optionalBound, requireOperation, timestamp } from "./shared.ts";

const channel = z.string().describe("A channel's id or name");
const blocks = z.array(z.record(z.string(), z.unknown())).optional().describe("Block Kit blocks");
const ts = timestamp.describe("The message's ts");
const range = {
  oldest: optionalBound.describe("Only messages after this ts"),
  latest: optionalBound.describe("Only messages before this ts"),
};

interface Binding {
  description: string;
  input: z.ZodRawShape;
  aliases?: Tool["aliases"];
  /** The method's name for each argument that the tool calls something else. */
  renamed?: Record<string, string>;
  /** The field of the method's reply that is the tool's result. */
  resultField?: string;
}

function bindMethod(name: string, { input, renamed = {}, resultField, ...tool }: Binding): Tool {
  const operation = requireOperation(`slack.${name}`);
  return defineTool({
    ...tool,
    name: operation.tool as string,
    input: z.object(input),
    operations: [operation],
    call(context, args) {
      const given: Fields = Object.fromEntries(
        Object.entries(args).map(([key, value]) => [renamed[key] ?? key, value]),
      );
      if (given.channel)
        given.channel = findChannel(context.tables, asText(given.channel))?.id ?? given.channel;
      const answer = callAs(BOT_TOKEN, context, operation, given);
      const cursor = nextCursor(answer);
      const value = resultField ? answer[resultField] : { ok: true, ...answer };
      return { value, next: cursor ? { cursor } : undefined };
    },
  });
}

export const tools: readonly Tool[] = [
  bindMethod("conversations.list", {
    description: "Lists Slack channels with their ids and names.",
    input: {
      types: optionalString.describe("With commas: public_channel (the default), private_channel, im, mpim"),
      ...pagingArguments(999),
    },
    resultField: "channels",
  }),
  bindMethod("conversations.history", {
    description:
      "Reads a Slack channel's messages, newest first. Replies are not among them: use slack_get_thread.",
    input: { channel, ...range, ...pagingArguments(999) },
    resultField: "messages",
  }),
  bindMethod("conversations.replies", {
    description: "Reads a Slack thread: its first message, then the replies, oldest first.",
    input: {
      channel,
      thread_ts: timestamp.describe("The ts of the thread's first message"),
      ...range,
      ...pagingArguments(1000),
    },
    aliases: { ts: "thread_ts" },
    renamed: { thread_ts: "ts" },
    resultField: "messages",
  }),
  bindMethod("users.info", {
    description: "Gets a Slack user's name and profile.",
    input: { user: z.string().describe("The user's id, such as U1") },
    aliases: { user_id: "user" },
    resultField: "user",
  }),
  bindMethod("chat.postMessage", {
    description: "Posts a message in a Slack channel or thread. Every call posts a new one.",
    input: {
      channel: z.string().describe("A channel's id or name, or a user's id for a direct message"),
      text: z.string(),
      thread_ts: timestamp.optional().describe("To reply in a thread, the ts of its first message"),
      blocks,
    },
  }),
  bindMethod("chat.update", {
    description: "Replaces the text of a Slack message that you posted.",
    input: { channel, ts, text: z.string(), blocks },
  }),
  bindMethod("reactions.add", {
    description: "Adds an emoji reaction to a Slack message.",
    input: { channel, ts, name: z.string().describe("The emoji's name with no colons, such as eyes") },
    aliases: { timestamp: "ts" },
    renamed: { ts: "timestamp" },
  }),
];
