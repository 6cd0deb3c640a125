// These functions read the paging parameters of a request, and format replies of one row or a page of rows.
import type { Fields } from "../../../world/journal/entry.ts";
import type { Key } from "../../../world/state/table.ts";
import { json, type Reply } from "../../contract/http.ts";
import type { FormatContext } from "../resources/common/rows.ts";
import { formatTime } from "../resources/common/values.ts";
import type { Page } from "./paging.ts";
import { ok } from "./route.ts";
import type { RouteRequest } from "./route-request.ts";

/** Cursor lists sort by `sort=-field`, offset lists by `sort_by` and `sort_order`. */
export function parsePaging(request: RouteRequest): Fields {
  const [sort, sortBy, order] = ["sort", "sort_by", "sort_order"].map((name) => request.query(name));
  return {
    page: request.query("page"),
    per_page: request.query("per_page"),
    page_size: request.query("page[size]"),
    page_after: request.query("page[after]"),
    page_before: request.query("page[before]"),
    sort_by: sort?.replace(/^-/, "") ?? sortBy,
    sort_order: sort?.startsWith("-") ? "desc" : order?.toLowerCase(),
  };
}

/** Builds a list's input from the paging parameters, and from these parameters under their own names. */
export function paged(...names: string[]): (request: RouteRequest) => Fields {
  return (request) => Object.assign(parsePaging(request), request.pick(...names));
}

export function pagedWith(fixed: Fields): (request: RouteRequest) => Fields {
  return (request) => Object.assign(parsePaging(request), fixed);
}

/** Gives the request's own URL with one parameter set, and without those that it supersedes. */
export function linkTo({ http }: RouteRequest, name: string, value: Key, ...without: string[]): string {
  const query = new URLSearchParams(http.query);
  for (const other of without) query.delete(other);
  query.set(name, String(value));
  query.sort();
  return `${http.origin}${http.path.replace(/(\.json)?$/, ".json")}?${query}`;
}

export function pageKeys(request: RouteRequest, page: Page<unknown>): Fields {
  const link = (name: string, value: Key): string =>
    linkTo(request, name, value, "page[after]", "page[before]");
  if ("count" in page) {
    const next_page = page.more ? link("page", page.page + 1) : null;
    const previous_page = page.page > 1 ? link("page", page.page - 1) : null;
    return { next_page, previous_page, count: page.count };
  }
  // As recorded: the last page with rows still has a `next` link, and only the empty page after it has none.
  return {
    meta: { has_more: page.more, after_cursor: page.after, before_cursor: page.before },
    links: {
      prev: page.before && link("page[before]", page.before),
      next: page.after && link("page[after]", page.after),
    },
  };
}

export type Formatter<Row> = (row: Row, context: FormatContext) => object;

export type ReplyFormatter<Output> = (output: Output, request: RouteRequest) => Reply;

/** `extraKeys` gives what goes between the rows and the paging keys, such as side-loads. */
export function pageReply<Row>(
  key: string,
  format: (row: Row, request: RouteRequest) => object,
  extraKeys?: (page: Page<Row>, request: RouteRequest) => Fields,
): ReplyFormatter<Page<Row>> {
  return (page, request) => {
    const rows = page.rows.map((row) => format(row, request));
    return ok({ [key]: rows, ...extraKeys?.(page, request), ...pageKeys(request, page) });
  };
}

export function rowReply<Row>(key: string, format: Formatter<Row>, status = 200): ReplyFormatter<Row> {
  return (row, request) => json(status, { [key]: format(row, request) });
}

/** `show_many` answers with one page, whatever paging the request asks for. */
export function singlePage<Row>(rows: Row[]): Page<Row> {
  return { rows, count: rows.length, page: 1, size: rows.length, more: false };
}

/** zenpy recognizes a count only if the reply has no other key. */
export function countReply(value: number, { context }: RouteRequest): Reply {
  return ok({ count: { value, refreshed_at: formatTime(context.now) } });
}
