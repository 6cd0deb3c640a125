// Pages as a request asks for them and as a reply links them.
import type { Fields } from "../../../world/journal/entry.ts";
import { json, type Reply } from "../../contract/http.ts";
import type { Page } from "../paging.ts";
import type { Site } from "../rows.ts";
import { stamp } from "../values.ts";
import type { Exchange } from "./exchange.ts";
import { ok } from "./route.ts";

/** Cursor lists sort by `sort=-field`, offset lists by `sort_by` and `sort_order`. */
export function pagingOf(exchange: Exchange): Fields {
  const [sort, sortBy, order] = ["sort", "sort_by", "sort_order"].map((name) => exchange.query(name));
  return {
    page: exchange.query("page"),
    per_page: exchange.query("per_page"),
    page_size: exchange.query("page[size]"),
    page_after: exchange.query("page[after]"),
    page_before: exchange.query("page[before]"),
    sort_by: sort?.replace(/^-/, "") ?? sortBy,
    sort_order: sort?.startsWith("-") ? "desc" : order?.toLowerCase(),
  };
}

/** The input of a list: its paging, and these parameters under their own names. */
export function paged(...names: string[]): (exchange: Exchange) => Fields {
  return (exchange) => Object.assign(pagingOf(exchange), exchange.pick(...names));
}

/** The request's own address with one parameter set, and without those that it supersedes. */
export function linkTo(
  { http }: Exchange,
  name: string,
  value: string | number,
  ...without: string[]
): string {
  const query = new URLSearchParams(http.query);
  for (const other of without) query.delete(other);
  query.set(name, String(value));
  query.sort();
  return `${http.origin}${http.path.replace(/(\.json)?$/, ".json")}?${query}`;
}

export function pageKeys(exchange: Exchange, page: Page<unknown>): Fields {
  const link = (name: string, value: string | number): string =>
    linkTo(exchange, name, value, "page[after]", "page[before]");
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

export type Show<Row> = (row: Row, site: Site) => object;

export type ReplyFormatter<Output> = (output: Output, exchange: Exchange) => Reply;

/** `extraKeys` gives what goes between the rows and the paging keys, such as side-loads. */
export function pageReply<Row>(
  key: string,
  show: (row: Row, exchange: Exchange) => object,
  extraKeys?: (page: Page<Row>, exchange: Exchange) => Fields,
): ReplyFormatter<Page<Row>> {
  return (page, exchange) => {
    const rows = page.rows.map((row) => show(row, exchange));
    return ok({ [key]: rows, ...extraKeys?.(page, exchange), ...pageKeys(exchange, page) });
  };
}

export function oneReply<Row>(key: string, show: Show<Row>, status = 200): ReplyFormatter<Row> {
  return (row, exchange) => json(status, { [key]: show(row, exchange) });
}

/** For `show_many`, which has one page however it is asked. */
export function onlyPage<Row>(rows: Row[]): Page<Row> {
  return { rows, count: rows.length, page: 1, size: rows.length, more: false };
}

/** zenpy knows a count by its having no other key. */
export function countReply(value: number, { door }: Exchange): Reply {
  return ok({ count: { value, refreshed_at: stamp(door.now) } });
}
