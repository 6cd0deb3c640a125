import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { Refusal } from "../../world/failure.ts";
import { type Place, take } from "../../world/table.ts";
import { json, type Reply, type Request } from "../http.ts";

const MAX_PAGE_SIZE = 100;
const positive = z.coerce.number().int().min(1).optional();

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

/** Cursor lists sort by `sort=-field`, offset lists by `sort_by` and `sort_order`. */
export function pagingOf({ query }: Request): Fields {
  const sort = query.get("sort") ?? undefined;
  return {
    page: query.get("page") ?? undefined,
    per_page: query.get("per_page") ?? undefined,
    page_size: query.get("page[size]") ?? undefined,
    page_after: query.get("page[after]") ?? undefined,
    page_before: query.get("page[before]") ?? undefined,
    sort_by: sort?.replace(/^-/, "") ?? query.get("sort_by") ?? undefined,
    sort_order: sort?.startsWith("-") ? "desc" : query.get("sort_order")?.toLowerCase(),
  };
}

export type Page<Row> = { rows: Row[] } & (
  | { count: number; page: number; more: boolean }
  | { more: boolean; after: string | null; before: string | null }
);

export interface Listing<Row> {
  scan(range: { after?: Place; reverse: boolean }): Iterable<Row>;
  placeOf(row: Row): Place;
  keep?(row: Row): boolean;
  /** Spares a walk through all the rows. */
  count?: number;
}

function placeIn(cursor: string): Place {
  try {
    return z
      .array(z.union([z.number(), z.string()]))
      .parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new Refusal({
      reason: "refused",
      status: 400,
      code: "InvalidPaginationParameter",
      message: "page[after] or page[before] is not valid",
    });
  }
}

export function offsetPage<Row>(rows: (limit: number) => Row[], count: number, paging: Paging): Page<Row> {
  const { page = 1, per_page = MAX_PAGE_SIZE } = paging;
  const size = Math.min(per_page, MAX_PAGE_SIZE);
  return { rows: rows(page * size).slice((page - 1) * size), count, page, more: page * size < count };
}

export function pageOf<Row>(listing: Listing<Row>, paging: Paging): Page<Row> {
  const { page_size, page_after, page_before } = paging;
  const descending = paging.sort_order === "desc";
  const cursor = page_after ?? page_before;
  if (page_size === undefined && cursor === undefined) {
    const rows = (limit: number): Row[] => take(listing.scan({ reverse: descending }), limit, listing.keep);
    return offsetPage(rows, listing.count ?? rows(Number.POSITIVE_INFINITY).length, paging);
  }
  const size = Math.min(page_size ?? MAX_PAGE_SIZE, MAX_PAGE_SIZE);
  const backwards = page_after === undefined && page_before !== undefined;
  const range = {
    after: cursor === undefined ? undefined : placeIn(cursor),
    reverse: descending !== backwards,
  };
  const found = take(listing.scan(range), size + 1, listing.keep);
  const rows = backwards ? found.slice(0, size).reverse() : found.slice(0, size);
  const cursorAt = (row: Row | undefined): string | null =>
    row === undefined ? null : Buffer.from(JSON.stringify(listing.placeOf(row))).toString("base64url");
  return { rows, more: found.length > size, before: cursorAt(rows[0]), after: cursorAt(rows.at(-1)) };
}

export function pageReply(request: Request, page: Page<unknown>, body: Fields): Reply {
  const link = (parameter: string, value: string | number): string => {
    const query = new URLSearchParams(request.query);
    query.delete("page[after]");
    query.delete("page[before]");
    query.set(parameter, String(value));
    query.sort();
    return `${request.origin}${request.path.replace(/(\.json)?$/, ".json")}?${query}`;
  };
  if ("count" in page) {
    const next_page = page.more ? link("page", page.page + 1) : null;
    const previous_page = page.page > 1 ? link("page", page.page - 1) : null;
    return json(200, { ...body, next_page, previous_page, count: page.count });
  }
  // As recorded: the last page with rows still has a `next` link, and only the empty page after it has none.
  return json(200, {
    ...body,
    meta: { has_more: page.more, after_cursor: page.after, before_cursor: page.before },
    links: {
      prev: page.before && link("page[before]", page.before),
      next: page.after && link("page[after]", page.after),
    },
  });
}
