// Each entry of the `sort` argument becomes a key that comes before the list's default order.
import { unsupported } from "../../../../world/failure.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import type { Records } from "../../resources/data/records.ts";
import { type Row, STATE_TYPES, type WorkflowState } from "../../resources/data/rows.ts";
import type { Scope } from "../../resources/models/model.ts";
import { modelOf, readerOf } from "../../resources/models/registry.ts";

export type SortValue = string | number | null;

export interface SortKey {
  of(row: Row): SortValue;
  descending: boolean;
  nullsFirst?: boolean;
}

const FIELD_BY_SORT: Record<string, string> = {
  manual: "sortOrder",
  workflowState: "state",
  milestone: "projectMilestone",
};
const MAX_STATES_PER_TYPE = 1000;

function rankOf(records: Records, row: Row, options: Fields): SortValue {
  if (records.type !== "WorkflowState")
    return (row.position ?? row.startsAt ?? String(row.name).toLowerCase()) as SortValue;
  const { type, position } = row as WorkflowState;
  return STATE_TYPES.indexOf(type) * MAX_STATES_PER_TYPE + (options.typeOnly ? 0 : position);
}

function valueFor(records: Records, sort: string, options: Fields, scope: Scope): SortKey["of"] {
  // Descending puts urgent work first, though its number is the lowest.
  if (sort === "priority")
    return ({ priority }) => (priority || options.noPriorityFirst ? 5 - Number(priority) : 0);
  const field = FIELD_BY_SORT[sort] ?? sort;
  const link = modelOf(records).one[field];
  if (link) {
    return (row) => {
      const related = link.read(row, scope);
      return related ? rankOf(link.records, related, options) : null;
    };
  }
  const read = readerOf(records, field);
  if (!read) throw unsupported(`sorting Linear's ${records.type} by "${sort}"`);
  return (row) => {
    const value = read(row, scope) as SortValue;
    return typeof value === "string" ? value.toLowerCase() : value;
  };
}

export function sortKeys(records: Records, sorts: Record<string, Fields | null>[], scope: Scope): SortKey[] {
  return sorts.flatMap(Object.entries).flatMap(([sort, options]: [string, Fields | null]) => {
    if (!options) return [];
    const of = valueFor(records, sort, options, scope);
    return [{ of, descending: options.order === "Descending", nullsFirst: options.nulls === "first" }];
  });
}

export function compareBy(keys: SortKey[], left: SortValue[], right: SortValue[]): number {
  for (const [index, { descending, nullsFirst = false }] of keys.entries()) {
    const [a = null, b = null] = [left[index], right[index]];
    if (a === b) continue;
    if (a === null || b === null) return (a === null) === nullsFirst ? -1 : 1;
    return a < b === descending ? 1 : -1;
  }
  return 0;
}
