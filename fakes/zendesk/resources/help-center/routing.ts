import type { Fields } from "../../../../world/journal/entry.ts";
import type { Page } from "../../wire/paging.ts";

export const DEFAULT_PAGE_SIZE = 30;

/** Every Help Center route answers with and without a locale. */
export function inAnyLocale(...paths: string[]): string[] {
  return paths.flatMap((path) => [`GET /help_center${path}`, `GET /help_center/:locale${path}`]);
}

/** As recorded, the Help Center's numbered pages have more keys than those in the rest of the API. */
export function pageNumbers(page: Page<unknown>): Fields {
  if (!("count" in page)) return {};
  return { page: page.page, per_page: page.size, page_count: Math.ceil(page.count / page.size) };
}
