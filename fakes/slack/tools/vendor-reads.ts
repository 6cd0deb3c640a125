import { z } from "zod";
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import { pagingArguments, type Tool } from "../../contract/tool.ts";
import { textOfFile } from "../../shared/text.ts";
import { findDirect } from "../access.ts";
import { readCanvas } from "../drafts.ts";
import { download } from "../files.ts";
import { showUser, tokenOwner, userById } from "../people.ts";
import { channels, type Message, TEAM } from "../tables.ts";
import { bound, method, nextCursor, timestamp } from "./calling.ts";
import {
  concisely,
  describeChannel,
  describeHistory,
  describeThread,
  describeUser,
  paginationInfo,
} from "./prose.ts";
import { channelId, format, vendorTool } from "./vendor-tool.ts";

const NO_MORE = "There are no more messages available.\n";
const flag = z.boolean().optional();
const reading = {
  channel_id: z.string().describe("A channel's id, or a user's for your direct messages"),
  oldest: bound,
  latest: bound,
  ...format,
};

function conversation(tables: Tables, reference: string): string {
  return (userById(tables, reference) && findDirect(tables, tokenOwner(tables), reference)?.id) ?? reference;
}

export const readingTools: readonly Tool[] = [
  vendorTool("read_channel", {
    description: "Reads a Slack channel, newest first. Replies are not shown: use slack_read_thread.",
    input: { ...reading, ...pagingArguments(100) },
    operation: method("conversations.history"),
    answer({ channel_id, response_format, ...span }, call, { tables }) {
      const channel = conversation(tables, channel_id);
      const page = call({ channel, ...span });
      const name = tables.get(channels, channel)?.name;
      const text = (response_format === "concise" ? concisely : describeHistory)(
        tables,
        page.messages as Message[],
      );
      return {
        messages: `Channel: ${name ? `#${name}` : "DM"} (${channel})\n\n${text}`,
        pagination_info: paginationInfo(nextCursor(page), NO_MORE),
      };
    },
  }),
  vendorTool("read_thread", {
    description: "Reads a Slack thread: its first message and the replies.",
    input: {
      ...reading,
      message_ts: timestamp.describe("The ts of its first message"),
      ...pagingArguments(1000),
    },
    operation: method("conversations.replies"),
    answer({ channel_id, message_ts, response_format, limit = 100, ...span }, call, { tables }) {
      const page = call({ channel: conversation(tables, channel_id), ts: message_ts, limit, ...span });
      return {
        messages: (response_format === "concise" ? concisely : describeThread)(
          tables,
          page.messages as Message[],
        ),
        pagination_info: paginationInfo(nextCursor(page), "There are no more messages in this thread.\n"),
      };
    },
  }),
  vendorTool("read_user_profile", {
    description: "Gets a Slack user's profile, or your own.",
    input: { user_id: z.string().optional(), include_locale: flag, ...format },
    operation: method("users.info"),
    answer: ({ user_id }, call, { tables }) => ({
      result: describeUser(call({ user: user_id ?? tokenOwner(tables) }).user as Fields),
    }),
  }),
  vendorTool("list_channel_members", {
    description: "Lists who is in a Slack channel.",
    input: {
      channel_id: channelId,
      include_bots: flag,
      include_deleted: flag,
      response_format: z.enum(["detailed", "concise", "ids_only"]).optional(),
      ...pagingArguments(30),
    },
    operation: method("conversations.members"),
    answer(
      { channel_id, include_bots, include_deleted, response_format, limit = 30, cursor },
      call,
      { tables },
    ) {
      const page = call({ channel: channel_id, limit, cursor });
      const ids = page.members as string[];
      const people = ids
        .flatMap((id) => userById(tables, id) ?? [])
        .filter((user) => (include_bots || !user.is_bot) && (include_deleted || !user.deleted));
      const members =
        response_format === "ids_only"
          ? ids.join("\n")
          : people.map((user) => describeUser(showUser(user))).join("\n\n");
      return { members, pagination_info: paginationInfo(nextCursor(page)) };
    },
  }),
  vendorTool("list_user_channels", {
    description: "Lists the Slack channels that you are in.",
    input: {
      types: z
        .string()
        .optional()
        .describe("With commas: public_channel, private_channel (the two defaults), im, mpim"),
      exclude_archived: flag,
      name_prefix: z.string().optional(),
      format: z.enum(["full", "ids_only", "names_only"]).optional(),
      team_id: z.literal(TEAM.id).optional(),
      ...pagingArguments(200),
    },
    operation: method("users.conversations"),
    answer(
      {
        types = "public_channel,private_channel",
        name_prefix = "",
        format,
        limit = 50,
        cursor,
        exclude_archived,
      },
      call,
    ) {
      const page = call({ types, limit, cursor, exclude_archived });
      const shown = (page.channels as Fields[])
        .filter(({ name = "" }) => String(name).startsWith(name_prefix.toLowerCase()))
        .map((one) =>
          format === "ids_only" ? one.id : format === "names_only" ? one.name : `${describeChannel(one)}\n`,
        );
      return { result: shown.join("\n"), pagination_info: paginationInfo(nextCursor(page)) };
    },
  }),
  vendorTool("get_reactions", {
    description: "Lists the emoji reactions to a Slack message, and who added each.",
    input: { channel_id: channelId, message_ts: timestamp },
    operation: method("reactions.get"),
    answer({ channel_id, message_ts }, call) {
      const { reactions = [] } = call({ channel: channel_id, timestamp: message_ts }).message as Message;
      const lines = reactions.map(({ name, count, users }) => `:${name}: (${count}): ${users.join(", ")}`);
      return { result: lines.join("\n") || "No reactions." };
    },
  }),
  vendorTool("read_file", {
    description: "Reads a text file that was shared in Slack.",
    input: { file_id: z.string() },
    operation: download,
    answer({ file_id }, call) {
      const content = textOfFile(Buffer.from(String(call({ file: file_id }).base64), "base64"));
      if (content === undefined) throw unsupported("slack_read_file on a file that is not text");
      return { content };
    },
  }),
  vendorTool("read_canvas", {
    description: "Reads a Slack canvas as Markdown.",
    input: { canvas_id: z.string() },
    operation: readCanvas,
    answer({ canvas_id }, call) {
      const { title, content } = call({ id: canvas_id });
      return { canvas_id, title, markdown_content: content };
    },
  }),
];
