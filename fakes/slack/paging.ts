import { z } from "zod";
import { take } from "../../world/table.ts";
import { slackError } from "./wire.ts";

export const pagingFields = {
  limit: z.coerce.number().int().min(0).optional(),
  cursor: z.string().optional(),
};

/** A cursor is base64 of `kind:value`, naming the first item of the next page. */
export function startOf(cursor: string | undefined, kind: string): string | undefined {
  if (!cursor) return undefined;
  const text = Buffer.from(cursor, "base64").toString();
  if (!text.startsWith(`${kind}:`)) throw slackError("invalid_cursor");
  return text.slice(kind.length + 1);
}

/** `next_cursor` is empty on the last page. */
export function pageOf<Row>(
  rows: Iterable<Row>,
  limit: number,
  cursorOf: (row: Row) => string,
  keep?: (row: Row) => boolean,
): { rows: Row[]; next_cursor: string } {
  const size = Math.min(limit, 999);
  const found = take(rows, size + 1, keep);
  const next = found[size];
  return {
    rows: found.slice(0, size),
    next_cursor: next ? Buffer.from(cursorOf(next)).toString("base64") : "",
  };
}
