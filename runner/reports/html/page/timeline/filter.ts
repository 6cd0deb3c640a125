import type { Row } from "../../model.ts";

export const SUBSETS = {
  all: "Everything",
  writes: "Writes",
  errors: "Faults and errors",
  cited: "Behind a failure",
};

export interface Filter {
  query: string;
  subset: keyof typeof SUBSETS;
  lane?: string;
}

export const NO_FILTER: Filter = { query: "", subset: "all" };

const searchTexts = new WeakMap<Row, string>();

function searchTextOf(row: Row): string {
  const known = searchTexts.get(row);
  if (known !== undefined) return known;
  const { title, text, saw, truth, effects, raw } = row;
  const parts = [title, text, saw?.text, truth?.text, ...effects.map(({ summary }) => summary)];
  const searchText = `${parts.join(" ")} ${JSON.stringify(raw)}`.toLowerCase();
  searchTexts.set(row, searchText);
  return searchText;
}

function isIn(subset: Filter["subset"], row: Row, cited: ReadonlySet<number>): boolean {
  if (subset === "cited") return cited.has(row.seq);
  if (subset === "writes") return row.landed !== undefined || row.effects.length > 0;
  if (subset === "all") return true;
  const hasError = row.saw?.tone === "bad" || row.truth?.tone === "bad";
  return hasError || (row.fault ?? row.under) !== undefined || row.notices.length > 0;
}

/** Every word of the query must be somewhere in the row. "#7" also finds entry 7. */
export function filterRows(rows: readonly Row[], filter: Filter, cited: ReadonlySet<number>): Row[] {
  const words = filter.query.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter(
    (row) =>
      (filter.lane === undefined || row.lane === filter.lane) &&
      isIn(filter.subset, row, cited) &&
      words.every((word) => word === `#${row.seq}` || searchTextOf(row).includes(word)),
  );
}
