export type Key = string | number;

/** A row's place in an index. Places are compared part by part, numbers before text. */
export type Place = readonly Key[];

/** Rows are immutable JSON values. An index leaves out the rows that it gives no place. */
export interface Table<Row, Index extends string = never> {
  readonly name: string;
  key(row: Row): Key;
  readonly indexes?: Readonly<Record<Index, (row: Row) => Place | undefined>>;
  /** A search reads this table, so `Tx.searchIndex` may show it as it was a while ago. */
  readonly searched?: boolean;
}

export interface Range {
  /** The scan gives only rows whose place starts with these parts. */
  prefix?: Place;
  /** The scan resumes past every row whose place starts with these parts. */
  after?: Place;
  reverse?: boolean;
}

export interface Tables {
  get<Row>(table: Table<Row, string> | Table<Row>, key: Key): Row | undefined;
  count<Row>(table: Table<Row, string> | Table<Row>): number;
  /** The scan is lazy, so a page costs the same in any size of table. Do not write to the table while iterating. */
  scan<Row, Index extends string>(
    table: Table<Row, Index>,
    index: NoInfer<Index>,
    range?: Range,
  ): Iterable<Row>;
}

/** Gives the first `limit` rows that pass `keep`, and reads no further. */
export function take<Row>(rows: Iterable<Row>, limit: number, keep?: (row: Row) => boolean): Row[] {
  const taken: Row[] = [];
  if (limit <= 0) return taken;
  for (const row of rows) {
    if (keep && !keep(row)) continue;
    if (taken.push(row) >= limit) break;
  }
  return taken;
}

export function first<Row>(rows: Iterable<Row>, keep?: (row: Row) => boolean): Row | undefined {
  return take(rows, 1, keep)[0];
}
