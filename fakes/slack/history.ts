import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { readableChannel } from "./access.ts";
import { flag, slackError, textual } from "./arguments.ts";
import { rootOf } from "./messages.ts";
import { defineMethod } from "./method.ts";
import { numericStartOf, pageOf, pagingFields, sizeOf } from "./paging.ts";
import { pinnedIn } from "./pins.ts";
import { READ_HISTORY } from "./scopes.ts";
import { readMessage } from "./show-message.ts";
import { type Message, messages, micros } from "./tables.ts";

const fields = {
  channel: z.string(),
  oldest: textual.optional(),
  latest: textual.optional(),
  inclusive: flag,
  include_all_metadata: flag,
  ...pagingFields,
};
type Reading = z.output<z.ZodObject<typeof fields>>;

/** The first and last microsecond wanted. Bounds are exclusive unless `inclusive`. */
function spanOf(input: Reading): [from: number, to: number] {
  const bound = (name: "oldest" | "latest", inwards: number): number | undefined => {
    const ts = input[name];
    if (!ts || Number(ts) === 0) return undefined;
    if (!/^\d+(\.\d*)?$/.test(ts)) throw slackError(`invalid_ts_${name}`);
    return micros(ts) + (input.inclusive ? 0 : inwards);
  };
  return [bound("oldest", 1) ?? 0, bound("latest", -1) ?? Number.MAX_SAFE_INTEGER];
}

function* within(rows: Iterable<Message>, [from, to]: [number, number]): Iterable<Message> {
  for (const row of rows) {
    if (micros(row.ts) < from || micros(row.ts) > to) return;
    yield row;
  }
}

function answer(
  tx: Tx,
  input: Reading,
  me: string,
  { rows, size, leading = [] }: { rows: Iterable<Message>; size: number; leading?: Message[] },
): Fields {
  const page = pageOf(tx, rows, size, (message) => `next_ts:${micros(message.ts)}`);
  return {
    messages: [...leading, ...page.rows].map((one) => readMessage(tx, one, me, input.include_all_metadata)),
    has_more: page.response_metadata.next_cursor !== "",
    // Slack leaves this out on the last page (from memory). An empty cursor is the form that every client survives.
    response_metadata: page.response_metadata,
  };
}

const history = defineMethod({
  name: "conversations.history",
  tool: "slack_get_history",
  scopes: READ_HISTORY,
  target: ["channel"],
  unverified: [
    "The last page has an empty next_cursor, which Slack may leave out.",
    "With oldest alone, the first page is still the newest messages.",
  ],
  input: fields,
  run(tx, input, me) {
    const { id } = readableChannel(tx, input.channel, me);
    const span = spanOf(input);
    const start = Math.min(numericStartOf(input.cursor, "next_ts") ?? span[1], span[1]);
    const rows = tx.scan(messages, "history", { prefix: [id], after: [id, start + 1], reverse: true });
    const page = answer(tx, input, me, { rows: within(rows, span), size: sizeOf(input.limit, 100, 999) });
    return { ...page, pin_count: pinnedIn(tx, id).length };
  },
});

const replies = defineMethod({
  name: "conversations.replies",
  tool: "slack_get_thread",
  scopes: READ_HISTORY,
  formOnly: true,
  target: ["channel", "ts"],
  unverified: ["The parent leads every page.", "The ts of a reply gives its whole thread."],
  input: { ...fields, ts: textual },
  run(tx, input, me) {
    const { id } = readableChannel(tx, input.channel, me);
    const root = rootOf(tx, id, input.ts);
    if (!root) throw slackError("thread_not_found");
    const span = spanOf(input);
    const start = Math.max(numericStartOf(input.cursor, "next_ts") ?? 0, span[0]);
    const rows = tx.scan(messages, "replies", { prefix: [id, root.ts], after: [id, root.ts, start - 1] });
    return answer(tx, input, me, {
      rows: within(rows, span),
      size: sizeOf(input.limit, 1000),
      leading: [root],
    });
  },
});

export const historyMethods = [history, replies];
