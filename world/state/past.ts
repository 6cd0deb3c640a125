// Searched tables keep what they held a short while ago, so that a search can lag behind writes.
import { first, type Key, type Range, type Table, type Tables, take } from "./table.ts";

/** A row as it was before a write. A version is stored as a row too, so every gateway of a world lags alike. */
export interface Version {
  table: string;
  key: string;
  seq: number;
  /** The time of the write on the world's clock. */
  wall: number;
  before: unknown;
}

export const versions: Table<Version, "row" | "age"> = {
  name: "past_versions",
  key: (row) => `${row.table} ${row.key} ${row.seq}`,
  indexes: { row: (row) => [row.table, row.key, row.wall, row.seq], age: (row) => [row.wall] },
};

/** Versions are kept only while this table's one row exists, and for as long as it says. */
export const versionRetention: Table<{ keepMs: number }> = { name: "past_memory", key: () => "memory" };

/** Gives up to two expired versions. Each write adds one, so deleting them outpaces writing. */
export function expiredVersions(tables: Tables, before: number): Version[] {
  return take(tables.scan(versions, "age"), 2).filter(({ wall }) => wall < before);
}

/** Shows the tables as they were at an earlier time. Rows keep their present order, and deleted ones stay gone. */
export class PastTables implements Tables {
  constructor(
    private readonly present: Tables,
    private readonly wall: number,
  ) {}

  get<Row>(table: Table<Row, string> | Table<Row>, key: Key): Row | undefined {
    const row = this.present.get(table, key);
    return row && this.pastVersionOf(table, row);
  }

  count<Row>(table: Table<Row, string> | Table<Row>): number {
    return this.present.count(table);
  }

  *scan<Row, Index extends string>(table: Table<Row, Index>, index: Index, range?: Range): Iterable<Row> {
    for (const row of this.present.scan(table, index, range)) {
      const pastRow = this.pastVersionOf(table, row);
      if (pastRow) yield pastRow;
    }
  }

  private pastVersionOf<Row>(table: Table<Row, string> | Table<Row>, row: Row): Row | undefined {
    const prefix = [table.name, String(table.key(row))];
    const next = first(this.present.scan(versions, "row", { prefix, after: [...prefix, this.wall] }));
    return next ? ((next.before as Row | null) ?? undefined) : row;
  }
}
