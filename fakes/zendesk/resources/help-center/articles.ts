import { z } from "zod";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation } from "../../../contract/operation.ts";
import { found, refused } from "../../wire/errors.ts";
import { arrayListing, offsetPage, paginate, pagingFields, tableListing } from "../../wire/paging.ts";
import { oneReply, paged, pageReply } from "../../wire/replies.ts";
import { route } from "../../wire/route.ts";
import { commentText } from "../comments/comments.ts";
import type { FormatContext } from "../common/rows.ts";
import { orderOrPosition } from "../common/titled.ts";
import { id, ids, texts } from "../common/values.ts";
import { callerFields } from "../people/directory.ts";
import { splitWords } from "../search/query.ts";
import { escapeHtml } from "../tickets/format.ts";
import { DEFAULT_PAGE_SIZE, inAnyLocale, pageNumbers } from "./routing.ts";
import {
  ARTICLE_ORDERS,
  type Article,
  articles,
  categories,
  formatArticle,
  localeOf,
  sections,
} from "./tables.ts";

const HITS_PER_PAGE = 25;
const SNIPPET_LENGTH = 200;

const readerFields = { locale: z.string().optional(), ...callerFields };
type Reader = z.output<z.ZodObject<typeof readerFields>>;

/** Only agents see drafts, and only signed-in users see an article that is meant for a segment. */
function isVisibleTo({ locale, anonymous, on_behalf_of }: Reader, article: Article): boolean {
  if (locale && locale !== "*" && locale.toLowerCase() !== localeOf(article)) return false;
  if (anonymous && article.user_segment_id) return false;
  return !article.draft || !(anonymous || on_behalf_of);
}

function categoryOf(tx: Tx, article: Article): unknown {
  return tx.get(sections, article.section_id)?.category_id;
}

const list = defineOperation({
  id: "zendesk.article.list",
  writes: false,
  source: "recording",
  unverified: [
    "A numbered page holds 30 by default",
    "Agents see drafts",
    "An article must have all of `label_names`",
  ],
  input: z.object({
    section_id: id.optional(),
    category_id: id.optional(),
    label_names: texts.optional(),
    ...readerFields,
    ...pagingFields,
  }),
  run(tx, input) {
    const { section_id, category_id, label_names = [], sort_by } = input;
    if (section_id) found(tx.get(sections, section_id));
    if (category_id) found(tx.get(categories, category_id));
    const order = orderOrPosition(ARTICLE_ORDERS, sort_by);
    const keep = (article: Article): boolean =>
      isVisibleTo(input, article) &&
      (!section_id || article.section_id === section_id) &&
      (!category_id || categoryOf(tx, article) === category_id) &&
      label_names.every((label) => article.label_names?.includes(label));
    return paginate(tx, { ...tableListing(tx, articles, order), keep }, input, DEFAULT_PAGE_SIZE);
  },
});

const get = defineOperation({
  id: "zendesk.article.get",
  writes: false,
  target: ["article_id"],
  source: "recording",
  input: z.object({ article_id: id, ...readerFields }),
  run(tx, { article_id, ...reader }) {
    const article = found(tx.get(articles, article_id));
    return found(isVisibleTo(reader, article) ? article : undefined);
  },
});

/** The stemming is crude, but lets "refunds" and "refunded" find "refund". */
function stemOf(word: string): string {
  return word.replace(/(?<=.{3})(ing|ed|es|s|e)$/, "");
}

function scoreOf(article: Article, stems: readonly string[]): number {
  const hits = (text: string): number => {
    const textStems = new Set(splitWords(text).map(stemOf));
    return stems.filter((stem) => textStems.has(stem)).length;
  };
  const heading = `${article.title} ${article.label_names?.join(" ") ?? ""}`;
  return 3 * hits(heading) + hits(commentText({ html_body: article.body }));
}

function snippetOf(article: Article, stems: readonly string[]): string {
  const text = commentText({ html_body: article.body }).replace(/\s+/g, " ").slice(0, SNIPPET_LENGTH);
  return text.replace(/[\p{L}\p{N}_]+|[<>&]/gu, (word) =>
    stems.includes(stemOf(word.toLowerCase())) ? `<em>${word}</em>` : escapeHtml(word),
  );
}

const search = defineOperation({
  id: "zendesk.article.search",
  writes: false,
  source: "SDK",
  unverified: [
    "An article needs only one of the words, and ranks by how many it has",
    "`snippet` and `result_type`",
  ],
  input: z.object({
    query: z.string().optional(),
    section: ids.optional(),
    category: ids.optional(),
    label_names: texts.optional(),
    ...readerFields,
    ...pagingFields,
  }),
  run(tx, input) {
    const { query = "", section, category, label_names, sort_by } = input;
    if (!(query.trim() || section || category || label_names))
      throw refused(400, "ParameterMissing", "One of query, category, section and label_names is required");
    const stems = splitWords(query).map(stemOf);
    const order = sort_by === "created_at" || sort_by === "updated_at" ? sort_by : undefined;
    const hits = [...tx.scan(articles, order ?? "position")]
      .filter((article) => !article.draft && isVisibleTo(input, article))
      .filter((article) => section?.includes(article.section_id) ?? true)
      .filter((article) => category?.some((categoryId) => categoryId === categoryOf(tx, article)) ?? true)
      .filter((article) => label_names?.some((label) => article.label_names?.includes(label)) ?? true)
      .map((article) => ({ article, score: scoreOf(article, stems) }))
      .filter(({ score }) => score > 0 || query.trim() === "")
      .sort((a, b) => (order ? 0 : b.score - a.score))
      .map(({ article }) => article);
    const sort_order = order && (input.sort_order ?? "desc");
    const listing = arrayListing(hits, order && [order]);
    const page = offsetPage(tx, listing, { ...input, sort_order }, HITS_PER_PAGE);
    const rows = page.rows.map((article): Article => ({ ...article, snippet: snippetOf(article, stems) }));
    return { ...page, rows };
  },
});

function formatResult(article: Article, context: FormatContext): object {
  return { ...formatArticle(article, context), result_type: "article" };
}

const access = "anyone";
const LIST_PATHS = ["/articles", "/sections/:section_id/articles", "/categories/:category_id/articles"];

export const articleRoutes = [
  route(inAnyLocale(...LIST_PATHS), list, {
    access,
    input: paged("label_names"),
    reply: pageReply("articles", formatArticle, pageNumbers),
  }),
  route(inAnyLocale("/articles/:article_id"), get, { access, reply: oneReply("article", formatArticle) }),
  route("GET /help_center/articles/search", search, {
    access,
    input: paged("query", "locale", "section", "category", "label_names"),
    reply: pageReply("results", formatResult, pageNumbers),
  }),
];
