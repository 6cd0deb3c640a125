import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { looseInteger, pagingArguments, type Tool } from "../../contract/tool.ts";
import { cursorFrom } from "../paging.ts";
import { method, nextCursor } from "./calling.ts";
import { describeChannel, describeResults, describeUser, labelled, paginationInfo, timeOf } from "./prose.ts";
import { format, vendorTool } from "./vendor-tool.ts";

const PAGE = 20;
const SCANNED = 999;

const flag = z.boolean().optional();
const searching = { query: z.string(), ...format, ...pagingArguments(PAGE) };
const channel_types = z
  .string()
  .optional()
  .describe("With commas: public_channel, private_channel, im, mpim");
const messageSearch = {
  ...searching,
  query: z
    .string()
    .describe("Words that must all appear, with modifiers such as in:#support from:<@U1> after:2026-01-31"),
  content_types: z.string().optional().describe("messages"),
  sort: z.enum(["score", "timestamp"]).optional(),
  sort_dir: z.enum(["asc", "desc"]).optional(),
  after: looseInteger(undefined, 0).optional().describe("Unix seconds"),
  before: looseInteger(undefined, 0).optional().describe("Unix seconds"),
  include_bots: flag,
  include_context: flag,
  max_context_length: looseInteger(undefined, 0).optional(),
  context_channel_id: z.string().optional(),
};

function describeHit(hit: Fields): string {
  const head = labelled({
    Channel: `${hit.channel_name ? `#${hit.channel_name}` : "DM"} (ID: ${hit.channel_id})`,
    From: `${hit.author_name} (ID: ${hit.author_user_id})${hit.is_author_bot ? " [BOT]" : ""}`,
    Time: timeOf(hit.message_ts),
    Message_ts: hit.message_ts,
    Permalink: `[link](${hit.permalink})`,
  });
  return `${head}\nText: \n${hit.content}`;
}

function searchMessages(name: string, description: string, types: string, more: z.ZodRawShape = {}): Tool {
  return vendorTool(name, {
    description,
    input: { ...messageSearch, ...more },
    operation: method("assistant.search.context"),
    answer({ after, before, ...args }, call) {
      // Here both ends count.
      const span = { after: after && after - 1, before: before && before + 1 };
      const page = call({ channel_types: types, ...args, ...span });
      const hits = (page.results as { messages: Fields[] }).messages.map(describeHit);
      return {
        results: describeResults(args.query, "Messages", hits),
        pagination_info: paginationInfo(nextCursor(page)),
      };
    },
  });
}

interface Directory {
  what: string;
  /** The word in its list's cursors. */
  cursorKind: string;
  rows: Fields[];
  describe(row: Fields): string;
}

/** The Web API has no such search, so it sifts a page of the list. Every word must appear, or with `-` must not. */
function sift(
  query: string,
  limit: number,
  page: Fields,
  { what, cursorKind, rows, describe }: Directory,
): Fields {
  const words = query
    .toLowerCase()
    .replace(/(?<=^|\s)[#@]|"/g, "")
    .split(/\s+/);
  const found = rows.filter((row) => {
    const text = describe(row)
      .replace(/^Permalink: .*|^[\w ]+: /gm, "")
      .toLowerCase();
    return words.every((word) => (/^-./.test(word) ? !text.includes(word.slice(1)) : text.includes(word)));
  });
  const next = found[limit];
  return {
    results: describeResults(query, what, found.slice(0, limit).map(describe)),
    pagination_info: paginationInfo(next ? cursorFrom(`${cursorKind}:${next.id}`) : nextCursor(page)),
  };
}

export const searchingTools: readonly Tool[] = [
  searchMessages("search_public", "Searches the messages in public Slack channels.", "public_channel"),
  searchMessages(
    "search_public_and_private",
    "Searches every Slack message that you can see, direct messages too.",
    "public_channel,private_channel,im,mpim",
    { channel_types },
  ),
  vendorTool("search_channels", {
    description: "Finds Slack channels by name, topic or purpose, and gives their ids.",
    input: { ...searching, channel_types, include_archived: flag },
    operation: method("conversations.list"),
    answer({ query, limit = PAGE, cursor, channel_types: types, include_archived }, call) {
      const page = call({ types, cursor, limit: SCANNED, exclude_archived: !include_archived });
      return sift(query, limit, page, {
        what: "Channels",
        cursorKind: "team",
        rows: page.channels as Fields[],
        describe: describeChannel,
      });
    },
  }),
  vendorTool("search_users", {
    description: "Finds Slack users by name, email or title, and gives their ids.",
    input: searching,
    operation: method("users.list"),
    answer({ query, limit = PAGE, cursor }, call) {
      const page = call({ cursor, limit: SCANNED });
      return sift(query, limit, page, {
        what: "Users",
        cursorKind: "user",
        rows: page.members as Fields[],
        describe: describeUser,
      });
    },
  }),
];
