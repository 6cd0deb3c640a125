// Each Help Center article is in one language, and has no translations.
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Place } from "../../../../world/state/table.ts";
import { defineTable, type FormatContext, type Named, type Row } from "../common/rows.ts";
import type { Id } from "../common/values.ts";

const LOCALE = "en-us";

export interface Article extends Row {
  title: string;
  body: string;
  section_id: Id;
  label_names?: string[];
}

export const ARTICLE_DEFAULTS = {
  comments_disabled: false,
  content_tag_ids: [],
  label_names: [],
  draft: false,
  promoted: false,
  position: 0,
  vote_sum: 0,
  vote_count: 0,
  locale: LOCALE,
  outdated: false,
  outdated_locales: [],
  permission_group_id: 1_100_000_000_003,
  user_segment_id: null,
  user_segment_ids: [],
};

export const FOLDER_DEFAULTS = { description: "", position: 0, locale: LOCALE, outdated: false };

export const ARTICLE_ORDERS = {
  position: (row: Article): Place => [Number(row.position ?? 0), row.id],
  title: (row: Article): Place => [row.title.toLowerCase(), row.id],
  created_at: (row: Article): Place => [row.created_at, row.id],
  updated_at: (row: Article): Place => [row.updated_at, row.id],
  edited_at: (row: Article): Place => [row.updated_at, row.id],
};

export const articles = defineTable("articles", ARTICLE_ORDERS);
export const sections = defineTable<Named>("sections");
export const categories = defineTable<Named>("categories");

export function localeOf(row: Row): string {
  return String(row.locale ?? LOCALE).toLowerCase();
}

function withUrls(kind: string, row: Row, name: string, { origin }: FormatContext): Fields {
  const path = `${localeOf(row)}/${kind}/${row.id}`;
  const slug = encodeURIComponent(name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, ""));
  return {
    url: `${origin}/api/v2/help_center/${path}.json`,
    html_url: `${origin}/hc/${path}-${slug}`,
    name,
    source_locale: localeOf(row),
    ...row,
  };
}

export function formatArticle(article: Article, context: FormatContext): Fields {
  return {
    ...ARTICLE_DEFAULTS,
    edited_at: article.updated_at,
    ...withUrls("articles", article, article.title, context),
  };
}

export type FolderKind = "sections" | "categories";

export function formatFolder(kind: FolderKind, folder: Named, context: FormatContext): Fields {
  const sectionFields = kind === "sections" ? { parent_section_id: null, sorting: "manual" } : {};
  return { ...FOLDER_DEFAULTS, ...sectionFields, ...withUrls(kind, folder, folder.name, context) };
}
