// Linear's search matches by meaning as well as by text. In this one, every word must appear.
import { z } from "zod";
import type { Tables } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { type Records, sourceOf } from "../../resources/data/records.ts";
import type { Row } from "../../resources/data/rows.ts";
import { comments, cycles, issues, projects, teams } from "../../resources/data/tables.ts";
import { createScope } from "../../resources/models/model.ts";
import { type Reader, readerOf } from "../../resources/models/registry.ts";
import { foldText } from "./comparators.ts";
import { isListed, type ListInput, type Page, pageOf } from "./pager.ts";

export const searchFields = {
  query: z.string().optional(),
  include_comments: z.boolean().nullish(),
  /** This team's issues rank first among all issues. Projects and documents are limited to the team's own. */
  team: z.string().optional(),
};
export type Search = z.output<z.ZodObject<typeof searchFields>>;

export const SEARCH_CAVEATS = [
  "A search matches words and not meaning, ranks titles first, and has no rate limit of its own.",
];

function teamsOf(tables: Tables, row: Row): unknown[] {
  const owner =
    projects.get(tables, row.projectId) ??
    issues.get(tables, row.issueId) ??
    cycles.get(tables, row.cycleId) ??
    row;
  return [owner.teamId, owner.teamIds].flat();
}

export function search(tx: Tx, records: Records, input: Search & ListInput): Page {
  const { query = "", include_comments, team, ...listing } = input;
  const scope = createScope(tx.searchIndex(), tx);
  const words = foldText(query).match(/[\p{L}\p{N}]+(?:-\d+)?/gu) ?? [];
  const countIn = (text: unknown): number => {
    const plain = foldText(text);
    return words.filter((word) => plain.includes(word)).length;
  };
  const contentOf = readerOf(records, "searchableContent") as Reader;
  const via = `${records.noun}Id`;
  const discussionOf = (row: Row): string[] =>
    include_comments && comments.isGroupedBy(via)
      ? comments.where(scope.tables, via, row.id).map(({ body }) => body)
      : [];

  const teamId = team && teams.require(tx, team).id;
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
    (foldText(row.identifier) === foldText(query.trim())
      ? words.length + 1
      : countIn(row.title ?? row.name)) + (teamId && row.teamId === teamId ? 0.5 : 0);
  const ranking = listing.orderBy ? [] : [{ of: relevance, descending: true }];
  return { ...pageOf(records, sourceOf(found), listing, scope, ranking), total: found.length };
}
