// An incremental export: rows in the order of their last change, from a time or a cursor on.
import { z } from "zod";
import type { Place } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { cursorAt, placeIn, positive } from "../paging.ts";
import { parameterMissing } from "../wire/errors.ts";

const PAGE_SIZE = 1000;
const WITHHELD_SECONDS = 60;

export const streamFields = {
  start_time: z.coerce.number().min(0).optional(),
  cursor: z.string().optional(),
  per_page: positive,
  /** The next page starts at a time, and not at a cursor. */
  by_time: z.boolean().optional(),
};
type Asked = z.output<z.ZodObject<typeof streamFields>>;

interface Stream<Row> {
  /** Each in the order of `placeOf`. */
  sources(after: Place): Iterable<Row>[];
  /** It starts with the row's second and serial. */
  placeOf(row: Row): Place;
  /** Whether an index that lags has this version of the row yet. */
  isIndexed(row: Row): boolean;
}

export interface Stretch<Row> {
  rows: Row[];
  end_of_stream: boolean;
  cursor: string;
  end_time: number;
}

function isBefore(a: Place, b: Place): boolean {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [left = 0, right = 0] = [a[at], b[at]];
  return typeof left === typeof right ? left < right : typeof left === "number";
}

function* inOrder<Row>(stream: Stream<Row>, after: Place): Iterable<Row> {
  const heads = stream.sources(after).map((source) => {
    const rest = source[Symbol.iterator]();
    return { rest, next: rest.next() };
  });
  for (;;) {
    const [head] = heads
      .filter(({ next }) => !next.done)
      .sort((a, b) => (isBefore(stream.placeOf(a.next.value), stream.placeOf(b.next.value)) ? -1 : 1));
    // Stepping over a row that is withheld would put the cursor past it for good.
    if (!head || !stream.isIndexed(head.next.value)) return;
    yield head.next.value;
    head.next = head.rest.next();
  }
}

export function stretchOf<Row>(tx: Tx, asked: Asked, stream: Stream<Row>): Stretch<Row> {
  const { start_time, cursor, per_page = PAGE_SIZE, by_time } = asked;
  if (!cursor && start_time === undefined) throw parameterMissing("start_time");
  const after = cursor ? placeIn(cursor) : [Math.ceil(start_time ?? 0) - 1];
  const size = tx.pageSize(Math.min(per_page, PAGE_SIZE));
  const secondOf = (row: Row | undefined): number | undefined => row && Number(stream.placeOf(row)[0]);

  const rows: Row[] = [];
  let following: Row | undefined;
  for (const row of inOrder(stream, after)) {
    // As recorded, a page by time can exceed its size: it has no way to resume within a second.
    if (rows.length >= size && !(by_time && secondOf(row) === secondOf(rows.at(-1)))) {
      following = row;
      break;
    }
    rows.push(row);
  }

  const last = rows.at(-1);
  const [second = 0, serial] = last ? stream.placeOf(last) : [];
  // Withholding by default would hide every turn from an agent that polls, since a run takes less than a minute.
  if (serial && Number(second) > tx.now / 1000 - WITHHELD_SECONDS)
    tx.warn("a Zendesk export showed changes from the last minute, which Zendesk withholds; see stale_read");
  return {
    rows,
    end_of_stream: following === undefined,
    cursor: cursorAt(last ? stream.placeOf(last) : after),
    end_time: secondOf(following ?? last) ?? Math.ceil(start_time ?? 0),
  };
}
