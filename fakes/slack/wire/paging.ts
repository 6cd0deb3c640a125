import { z } from "zod";
import { take } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { wholeNumber } from "./arguments.ts";
import { slackError } from "./errors.ts";

const MAX_LIMIT = 1000;

export const numberedFields = { count: wholeNumber, page: wholeNumber };
export const pagingFields = { limit: wholeNumber, cursor: z.string().optional() };

/** A cursor is the base64 of `kind:value`, where the value names the first item of the next page. */
export function decodeCursor(cursor: string | undefined, kind: string): string | undefined {
  if (!cursor) return undefined;
  const text = Buffer.from(cursor, "base64").toString();
  if (!text.startsWith(`${kind}:`)) throw slackError("invalid_cursor");
  return text.slice(kind.length + 1);
}

export function encodeCursor(start: string): string {
  return Buffer.from(start).toString("base64");
}

export function decodeNumericCursor(cursor: string | undefined, kind: string): number | undefined {
  const start = decodeCursor(cursor, kind);
  if (start !== undefined && !/^\d+$/.test(start)) throw slackError("invalid_cursor");
  return start === undefined ? undefined : Number(start);
}

/** Slack lowers a limit that is too high, and treats 0 as no limit given. */
export function clampLimit(limit: number | undefined, fallback: number, max = MAX_LIMIT): number {
  return limit ? Math.min(limit, max) : fallback;
}

export interface Page<Row> {
  rows: Row[];
  /** `next_cursor` is empty on the last page. */
  response_metadata: { next_cursor: string };
}

export function paginate<Row>(
  tx: Tx,
  rows: Iterable<Row>,
  wanted: number,
  cursorOf: (row: Row) => string,
  keep?: (row: Row) => boolean,
): Page<Row> {
  const size = tx.pageSize(wanted);
  const found = take(rows, size + 1, keep);
  const next = found[size];
  return {
    rows: found.slice(0, size),
    response_metadata: { next_cursor: next ? encodeCursor(cursorOf(next)) : "" },
  };
}

interface NumberedPage<Row> {
  rows: Row[];
  paging: { count: number; total: number; page: number; pages: number };
}

/** Pages by number, which is the older style that search and `files.list` use. */
export function paginateByNumber<Row>(tx: Tx, rows: Row[], size: number, number?: number): NumberedPage<Row> {
  const count = tx.pageSize(size, { byOffset: true });
  const page = number || 1;
  return {
    rows: rows.slice((page - 1) * count, page * count),
    paging: { count, total: rows.length, page, pages: Math.ceil(rows.length / count) },
  };
}
