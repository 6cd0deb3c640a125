import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import type { Tx } from "../../world/transaction.ts";
import { defineOperation } from "../service.ts";
import { channelById, joined } from "./channels.ts";
import { rootOf, showMessage } from "./messages.ts";
import { pageOf, pagingFields, startOf } from "./paging.ts";
import { type Message, messages, micros } from "./tables.ts";
import { flag, slackError } from "./wire.ts";

const fields = {
  channel: z.string(),
  oldest: z.coerce.string().optional(),
  latest: z.coerce.string().optional(),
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
  rows: Iterable<Message>,
  limit: number,
  leading: Message[] = [],
): Fields {
  const page = pageOf(rows, limit, (message) => `next_ts:${micros(message.ts)}`);
  return {
    messages: [...leading, ...page.rows].map((message) =>
      showMessage(tx, message, input.include_all_metadata ?? false),
    ),
    has_more: page.next_cursor !== "",
    // Slack leaves this out on the last page (from memory). An empty cursor is the form that every client survives.
    response_metadata: { next_cursor: page.next_cursor },
  };
}

const history = defineOperation({
  id: "slack.conversations.history",
  tool: "slack_get_history",
  writes: false,
  target: ["channel"],
  input: z.object(fields),
  run(tx, input) {
    const { id } = joined(tx, channelById(tx, input.channel));
    const span = spanOf(input);
    const start = Number(startOf(input.cursor, "next_ts") ?? span[1]);
    const rows = tx.scan(messages, "history", { prefix: [id], after: [id, start + 1], reverse: true });
    return { ...answer(tx, input, within(rows, span), input.limit || 100), pin_count: 0 };
  },
});

const replies = defineOperation({
  id: "slack.conversations.replies",
  tool: "slack_get_thread",
  writes: false,
  target: ["channel", "ts"],
  input: z.object({ ...fields, ts: z.coerce.string() }),
  run(tx, input) {
    const { id } = joined(tx, channelById(tx, input.channel));
    const root = rootOf(tx, id, input.ts);
    if (!root) throw slackError("thread_not_found");
    const span = spanOf(input);
    const start = Number(startOf(input.cursor, "next_ts") ?? span[0]);
    const rows = tx.scan(messages, "replies", { prefix: [id, root.ts], after: [id, root.ts, start - 1] });
    // That the parent leads every page is from memory, not verified.
    return answer(tx, input, within(rows, span), input.limit || 1000, [root]);
  },
});

export const historyOperations = [history, replies];
