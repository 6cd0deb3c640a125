import { z } from "zod";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { looseText } from "../../../contract/tool.ts";
import { flag, type Parsed } from "../../wire/arguments.ts";
import { orRefuse, slackError } from "../../wire/errors.ts";
import { clampLimit, decodeNumericCursor, paginate, pagingFields } from "../../wire/paging.ts";
import { readableChannel } from "../channels/access.ts";
import { toMicros } from "../ids.ts";
import { defineMethod } from "../method.ts";
import { READ_HISTORY } from "../scopes.ts";
import { type Message, messages } from "../tables.ts";
import { pinnedIn } from "./pins.ts";
import { readMessage } from "./show.ts";
import { rootOf } from "./store.ts";

const fields = {
  channel: z.string(),
  oldest: looseText.optional(),
  latest: looseText.optional(),
  inclusive: flag,
  include_all_metadata: flag,
  ...pagingFields,
};
type HistoryInput = Parsed<typeof fields>;

/** Returns the first and last microsecond wanted. Bounds are exclusive unless `inclusive` is set. */
function parseRange(input: HistoryInput): [from: number, to: number] {
  const bound = (name: "oldest" | "latest", offset: number): number | undefined => {
    const ts = input[name];
    if (!ts || Number(ts) === 0) return undefined;
    if (!/^\d+(\.\d*)?$/.test(ts)) throw slackError(`invalid_ts_${name}`);
    return toMicros(ts) + (input.inclusive ? 0 : offset);
  };
  return [bound("oldest", 1) ?? 0, bound("latest", -1) ?? Number.MAX_SAFE_INTEGER];
}

function* takeInRange(rows: Iterable<Message>, [from, to]: [number, number]): Iterable<Message> {
  for (const row of rows) {
    if (toMicros(row.ts) < from || toMicros(row.ts) > to) return;
    yield row;
  }
}

/** Shows a page of a channel or, when `root` is given, of a thread, where the root leads every page. */
function showPage(tx: Tx, input: HistoryInput, me: string, rows: Iterable<Message>, root?: Message): Fields {
  const size = root ? clampLimit(input.limit, 1000) : clampLimit(input.limit, 100, 999);
  const page = paginate(tx, rows, size, (message) => `next_ts:${toMicros(message.ts)}`);
  const shown = root ? [root, ...page.rows] : page.rows;
  return {
    messages: shown.map((message) => readMessage(tx, message, me, input.include_all_metadata)),
    has_more: page.response_metadata.next_cursor !== "",
    // Slack leaves the cursor out of the last page (from memory), but an empty one suits every client.
    response_metadata: page.response_metadata,
  };
}

const history = defineMethod("conversations.history", {
  tool: "slack_get_history",
  scopes: READ_HISTORY,
  unverified: [
    "The last page has an empty next_cursor, which Slack may leave out.",
    "With oldest alone, the first page is still the newest messages.",
  ],
  input: fields,
  run(tx, input, me) {
    const { id } = readableChannel(tx, input.channel, me);
    const range = parseRange(input);
    const start = Math.min(decodeNumericCursor(input.cursor, "next_ts") ?? range[1], range[1]);
    const rows = tx.scan(messages, "history", { prefix: [id], after: [id, start + 1], reverse: true });
    return { ...showPage(tx, input, me, takeInRange(rows, range)), pin_count: pinnedIn(tx, id).length };
  },
});

const replies = defineMethod("conversations.replies", {
  tool: "slack_get_thread",
  scopes: READ_HISTORY,
  formOnly: true,
  unverified: ["The parent leads every page.", "The ts of a reply gives its whole thread."],
  input: { ...fields, ts: looseText },
  run(tx, input, me) {
    const { id } = readableChannel(tx, input.channel, me);
    const root = orRefuse(rootOf(tx, id, input.ts), "thread_not_found");
    const range = parseRange(input);
    const start = Math.max(decodeNumericCursor(input.cursor, "next_ts") ?? 0, range[0]);
    const rows = tx.scan(messages, "replies", { prefix: [id, root.ts], after: [id, root.ts, start - 1] });
    return showPage(tx, input, me, takeInRange(rows, range), root);
  },
});

export const historyMethods = [history, replies];
