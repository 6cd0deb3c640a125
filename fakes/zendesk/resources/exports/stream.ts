// An incremental export lists rows in the order of their last change, starting from a time or a cursor.
import { z } from "zod";
import type { Place, Table, Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { parameterMissing } from "../../wire/errors.ts";
import { decodeCursor, encodeCursor, positiveInteger } from "../../wire/paging.ts";
import { type Exportable, exportPlace } from "../common/rows.ts";
import type { Parsed } from "../common/values.ts";

const PAGE_SIZE = 1000;
const WITHHELD_SECONDS = 60;

export const streamFields = {
  start_time: z.coerce.number().min(0).optional(),
  cursor: z.string().optional(),
  per_page: positiveInteger,
  /** Whether the next page starts at a time, and not at a cursor. */
  by_time: z.boolean().optional(),
};

/** Gives the rows that are exported along with a table's, such as deleted ones, in the order of `exportPlace`. */
export type RowsAfter<Row> = (tables: Tables, after: Place) => Iterable<Row>;

export interface ExportPage<Row> {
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

function* mergeSources<Row extends Exportable>(sources: Iterable<Row>[]): Iterable<Row> {
  const heads = sources.map((source) => {
    const rest = source[Symbol.iterator]();
    return { rest, next: rest.next() };
  });
  for (;;) {
    const [head] = heads
      .filter(({ next }) => !next.done)
      .sort((a, b) => (isBefore(exportPlace(a.next.value), exportPlace(b.next.value)) ? -1 : 1));
    if (!head) return;
    yield head.next.value;
    head.next = head.rest.next();
  }
}

export function readExportPage<Row extends Exportable>(
  tx: Tx,
  input: Parsed<typeof streamFields>,
  table: Table<Row, "exported">,
  otherRows?: RowsAfter<Row>,
): ExportPage<Row> {
  const index = tx.searchIndex();
  const { start_time, cursor, per_page = PAGE_SIZE, by_time } = input;
  if (!cursor && start_time === undefined) throw parameterMissing("start_time");
  const after = cursor ? decodeCursor(cursor) : [Math.ceil(start_time ?? 0) - 1];
  const size = tx.pageSize(Math.min(per_page, PAGE_SIZE));
  const secondOf = (row: Row | undefined): number | undefined => row && Number(exportPlace(row)[0]);

  const rows: Row[] = [];
  let following: Row | undefined;
  for (const row of mergeSources([tx.scan(table, "exported", { after }), otherRows?.(tx, after) ?? []])) {
    // A row that a lagging index lacks ends the page, since skipping it would put the cursor past it for good.
    if (index.get(table, row.id) !== tx.get(table, row.id)) break;
    // As recorded, a time-based page can exceed its size, because the next cannot resume within a second.
    if (rows.length >= size && !(by_time && secondOf(row) === secondOf(rows.at(-1)))) {
      following = row;
      break;
    }
    rows.push(row);
  }

  const last = rows.at(-1);
  const [second = 0, serial] = last ? exportPlace(last) : [];
  // Withholding by default would hide every turn from an agent that polls, since a run takes less than a minute.
  if (serial && Number(second) > tx.now / 1000 - WITHHELD_SECONDS)
    tx.warn("a Zendesk export showed changes from the last minute, which Zendesk withholds; see stale_read");
  return {
    rows,
    end_of_stream: following === undefined,
    cursor: encodeCursor(last ? exportPlace(last) : after),
    end_time: secondOf(following ?? last) ?? Math.ceil(start_time ?? 0),
  };
}
