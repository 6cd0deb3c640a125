import type { Fields } from "../../../world/journal/entry.ts";
import type { Reply } from "../../contract/http.ts";
import type { Page } from "../paging.ts";
import type { Exchange } from "../wire/exchange.ts";
import { pageKeys, type Show } from "../wire/pages.ts";
import { ok } from "../wire/route.ts";

/** Every route answers with and without a locale. */
export function inAnyLocale(...paths: string[]): string[] {
  return paths.flatMap((path) => [`GET /help_center${path}`, `GET /help_center/:locale${path}`]);
}

/** As recorded, numbered pages say more here than in the rest of the API. */
export function helpPageReply<Row>(
  key: string,
  show: Show<Row>,
): (page: Page<Row>, exchange: Exchange) => Reply {
  return (page, exchange) => {
    const numbers: Fields =
      "count" in page
        ? { page: page.page, per_page: page.size, page_count: Math.ceil(page.count / page.size) }
        : {};
    return ok({
      [key]: page.rows.map((row) => show(row, exchange)),
      ...numbers,
      ...pageKeys(exchange, page),
    });
  };
}
