import { z } from "zod";
import { take } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { slackError, whole } from "./arguments.ts";

const MAX_LIMIT = 1000;

export const pagingFields = { limit: whole, cursor: z.string().optional() };

/** A cursor is base64 of `kind:value`, naming the first item of the next page. */
export function startOf(cursor: string | undefined, kind: string): string | undefined {
  if (!cursor) return undefined;
  const text = Buffer.from(cursor, "base64").toString();
  if (!text.startsWith(`${kind}:`)) throw slackError("invalid_cursor");
  return text.slice(kind.length + 1);
}

export function cursorFrom(start: string): string {
  return Buffer.from(start).toString("base64");
}

export function numericStartOf(cursor: string | undefined, kind: string): number | undefined {
  const start = startOf(cursor, kind);
  if (start !== undefined && !/^\d+$/.test(start)) throw slackError("invalid_cursor");
  return start === undefined ? undefined : Number(start);
}

/** Slack lowers a limit that is too high, and takes 0 for none. */
export function sizeOf(limit: number | undefined, usual: number, most = MAX_LIMIT): number {
  return limit ? Math.min(limit, most) : usual;
}

export interface Page<Row> {
  rows: Row[];
  /** `next_cursor` is empty on the last page. */
  response_metadata: { next_cursor: string };
}

export function pageOf<Row>(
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
    response_metadata: { next_cursor: next ? cursorFrom(cursorOf(next)) : "" },
  };
}

export const numberedFields = { count: whole, page: whole };

export interface NumberedPage<Row> {
  rows: Row[];
  paging: { count: number; total: number; page: number; pages: number };
}

/** The older style, which search and `files.list` use. */
export function numberedPage<Row>(
  tx: Tx,
  rows: readonly Row[],
  wanted: { count: number; page?: number },
): NumberedPage<Row> {
  const count = tx.pageSize(wanted.count, { byOffset: true });
  const page = wanted.page || 1;
  return {
    rows: rows.slice((page - 1) * count, page * count),
    paging: { count, total: rows.length, page, pages: Math.ceil(rows.length / count) },
  };
}
