// The vendor matches by meaning as well as by text. Here every word must appear.
import { z } from "zod";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { among, type Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { comments, cycles, issues, projects, teams } from "../data/tables.ts";
import { type Reader, readerOf } from "../models/registry.ts";
import { unaccented } from "./comparators.ts";
import { isListed, type Listing, type ListScope, type Page, pageOf } from "./pager.ts";

export const searchFields = {
  query: z.string().optional(),
  include_comments: z.boolean().nullish(),
  /** Its issues come first, and others are still found. Of projects and documents, only its own are. */
  team: z.string().optional(),
};
export type Search = z.output<z.ZodObject<typeof searchFields>>;

export const SEARCH_CAVEATS = [
  "A search matches words and not meaning, ranks titles first, and has no rate limit of its own.",
];

export function scopeOf(tx: Tx): ListScope {
  return {
    tables: tx,
    now: tx.now,
    warn: (message) => tx.warn(message),
    pageSize: (wanted) => tx.pageSize(wanted),
  };
}

function teamsOf(tables: Tables, row: Row): unknown[] {
  const owner =
    projects.get(tables, row.projectId) ??
    issues.get(tables, row.issueId) ??
    cycles.get(tables, row.cycleId) ??
    row;
  return [owner.teamId, owner.teamIds].flat();
}

export function search(
  tx: Tx,
  records: Records,
  { query = "", include_comments, team, ...listing }: Search & Listing,
): Page {
  const scope = { ...scopeOf(tx), tables: tx.searchIndex() };
  const words = unaccented(query).match(/[\p{L}\p{N}]+(?:-\d+)?/gu) ?? [];
  const countIn = (text: unknown): number => {
    const plain = unaccented(text);
    return words.filter((word) => plain.includes(word)).length;
  };
  const contentOf = readerOf(records, "searchableContent") as Reader;
  const via = `${records.noun}Id`;
  const discussionOf = (row: Row): string[] =>
    include_comments && comments.isGroupedBy(via)
      ? comments.where(scope.tables, via, row.id).map(({ body }) => body)
      : [];

  const teamId = team && teams.need(tx, team).id;
  const found: Row[] = [];
  let hasNearMiss = false;
  for (const row of records.all(scope.tables)("createdAt", {})) {
    if (!isListed(row, listing) || (teamId && records !== issues && !teamsOf(tx, row).includes(teamId)))
      continue;
    const count = countIn([contentOf(row, scope), ...discussionOf(row)].join(" "));
    if (count === words.length) found.push(row);
    else hasNearMiss ||= 2 * count > words.length;
  }
  if (found.length === 0 && hasNearMiss)
    tx.warn("a Linear search found nothing, as every word must appear here; Linear also matches by meaning");

  const relevance = (row: Row): number =>
    (unaccented(row.identifier) === unaccented(query.trim())
      ? words.length + 1
      : countIn(row.title ?? row.name)) + (teamId && row.teamId === teamId ? 0.5 : 0);
  const ranking = listing.orderBy ? [] : [{ of: relevance, descending: true }];
  return { ...pageOf(records, among(found), listing, scope, ranking), total: found.length };
}
