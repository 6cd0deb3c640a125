import type { Row } from "../../model.ts";

export const SUBSETS = {
  all: "Everything",
  writes: "Writes",
  trouble: "Faults and errors",
  cited: "Behind a failure",
};

export interface Filter {
  query: string;
  subset: keyof typeof SUBSETS;
  lane?: string;
}

export const NO_FILTER: Filter = { query: "", subset: "all" };

const haystacks = new WeakMap<Row, string>();

function haystackOf(row: Row): string {
  const known = haystacks.get(row);
  if (known !== undefined) return known;
  const { title, text, saw, truth, effects, raw } = row;
  const parts = [title, text, saw?.text, truth?.text, ...effects.map(({ summary }) => summary)];
  const haystack = `${parts.join(" ")} ${JSON.stringify(raw)}`.toLowerCase();
  haystacks.set(row, haystack);
  return haystack;
}

function isIn(subset: Filter["subset"], row: Row, cited: ReadonlySet<number>): boolean {
  if (subset === "cited") return cited.has(row.seq);
  if (subset === "writes") return row.landed !== undefined || row.effects.length > 0;
  if (subset === "all") return true;
  const wentBadly = row.saw?.tone === "bad" || row.truth?.tone === "bad";
  return wentBadly || (row.fault ?? row.under) !== undefined || row.notices.length > 0;
}

/** Every word of the query must be somewhere in the row. "#7" also finds entry 7. */
export function filtered(rows: readonly Row[], filter: Filter, cited: ReadonlySet<number>): Row[] {
  const words = filter.query.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter(
    (row) =>
      (filter.lane === undefined || row.lane === filter.lane) &&
      isIn(filter.subset, row, cited) &&
      words.every((word) => word === `#${row.seq}` || haystackOf(row).includes(word)),
  );
}
