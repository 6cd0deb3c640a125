// Cuts a list into pages, by offset or by cursor.
import { z } from "zod";
import { unsupported } from "../../world/failure.ts";
import { type Place, type Table, type Tables, take } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { refused } from "./wire/errors.ts";

const PAGE_SIZE = 100;
const DEEPEST_PAGE = 100;
export const positive = z.coerce.number().int().min(1).optional();

export const pagingFields = {
  page: positive,
  per_page: positive,
  page_size: positive,
  page_after: z.string().optional(),
  page_before: z.string().optional(),
  sort_by: z.string().optional(),
  sort_order: z.enum(["asc", "desc"]).optional(),
};
export type Paging = z.output<z.ZodObject<typeof pagingFields>>;

interface OffsetPage<Row> {
  rows: Row[];
  more: boolean;
  count: number;
  page: number;
  size: number;
}

interface CursorPage<Row> {
  rows: Row[];
  more: boolean;
  after: string | null;
  before: string | null;
}

export type Page<Row> = OffsetPage<Row> | CursorPage<Row>;

export interface Listing<Row> {
  scan(range: { after?: Place; reverse: boolean }): Iterable<Row>;
  placeOf(row: Row): Place;
  /** The values of `sort_by` that this order satisfies. */
  sortedBy?: readonly string[];
  keep?(row: Row): boolean;
  /** How many rows there are before `keep`. It spares a walk through them. */
  count?: number;
}

/** The rows of an index, or those under a prefix of it. */
export function indexed<Row, Index extends string>(
  tables: Tables,
  table: Table<Row, Index>,
  index: NoInfer<Index>,
  prefix: Place = [],
): Listing<Row> {
  return {
    scan: ({ after, reverse }) =>
      tables.scan(table, index, { prefix, reverse, after: after && [...prefix, ...after] }),
    placeOf: (row) => table.indexes?.[index](row)?.slice(prefix.length) ?? [],
    sortedBy: [index],
  };
}

/** A whole table, by an index that gives every row a place. */
export function whole<Row, Index extends string>(
  tables: Tables,
  table: Table<Row, Index>,
  index: NoInfer<Index>,
): Listing<Row> {
  return { ...indexed(tables, table, index), count: tables.count(table) };
}

/** Rows that are at hand already, in their order. */
export function listed<Row>(rows: readonly Row[], sortedBy?: readonly string[]): Listing<Row> {
  return {
    scan({ after, reverse }) {
      const at = after && Number(after[0]);
      return reverse ? rows.slice(0, at).reverse() : rows.slice((at ?? -1) + 1);
    },
    placeOf: (row) => [rows.indexOf(row)],
    sortedBy,
    count: rows.length,
  };
}

export function countOf<Row>(listing: Listing<Row>): number {
  if (listing.count !== undefined && !listing.keep) return listing.count;
  return take(listing.scan({ reverse: false }), Number.POSITIVE_INFINITY, listing.keep).length;
}

export function cursorAt(place: Place): string {
  return Buffer.from(JSON.stringify(place)).toString("base64url");
}

const place = z.array(z.union([z.number(), z.string()])).min(1);

export function placeIn(cursor: string): Place {
  try {
    return place.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw refused(400, "InvalidPaginationParameter", "The cursor is not valid");
  }
}

function checkSort({ sortedBy }: Listing<unknown>, { sort_by }: Paging): void {
  if (sort_by !== undefined && !sortedBy?.includes(sort_by))
    throw unsupported(`sorting this Zendesk list by "${sort_by}"`);
}

export function offsetPage<Row>(
  tx: Tx,
  listing: Listing<Row>,
  paging: Paging,
  usualSize = PAGE_SIZE,
): OffsetPage<Row> {
  checkSort(listing, paging);
  const { page = 1, per_page = usualSize } = paging;
  const wanted = Math.min(per_page, PAGE_SIZE);
  const size = tx.pageSize(wanted, { byOffset: true });
  const skipped = (page - 1) * size;
  // Measured in the pages that were asked for, so that `short_pages` does not bring the limit nearer.
  if (skipped >= DEEPEST_PAGE * wanted) {
    const title = "Pagination requests using Offset Pagination are limited to 100 pages";
    const errors = [{ code: "InvalidPaginationDepth", title, detail: "Use cursor pagination to go further" }];
    throw refused(400, "InvalidPaginationDepth", title, { errors });
  }
  const rows = take(listing.scan({ reverse: paging.sort_order === "desc" }), skipped + size, listing.keep);
  const count = countOf(listing);
  return { rows: rows.slice(skipped), count, page, size, more: skipped + size < count };
}

export function cursorPage<Row>(
  tx: Tx,
  listing: Listing<Row>,
  paging: Paging,
  most = PAGE_SIZE,
): CursorPage<Row> {
  checkSort(listing, paging);
  const { page_size = PAGE_SIZE, page_after, page_before } = paging;
  const size = tx.pageSize(Math.min(page_size, most));
  const cursor = page_after || page_before;
  const backwards = !page_after && Boolean(page_before);
  const range = {
    after: cursor ? placeIn(cursor) : undefined,
    reverse: (paging.sort_order === "desc") !== backwards,
  };
  const found = take(listing.scan(range), size + 1, listing.keep);
  const rows = backwards ? found.slice(0, size).reverse() : found.slice(0, size);
  const at = (row: Row | undefined): string | null =>
    row === undefined ? null : cursorAt(listing.placeOf(row));
  return { rows, more: found.length > size, before: at(rows[0]), after: at(rows.at(-1)) };
}

export function wantsCursor({ page_size, page_after, page_before }: Paging): boolean {
  return (page_size ?? page_after ?? page_before) !== undefined;
}

export function pageOf<Row>(tx: Tx, listing: Listing<Row>, paging: Paging, usualSize?: number): Page<Row> {
  return wantsCursor(paging) ? cursorPage(tx, listing, paging) : offsetPage(tx, listing, paging, usualSize);
}
