import type { Change, Entry } from "../journal/entry.ts";
import { OrderedIndex } from "./ordered-index.ts";
import type { Key, Place, Range, Table, Tables } from "./table.ts";

interface TableData {
  rows: Map<string, unknown>;
  indexes: Map<string, OrderedIndex<unknown>>;
}

/**
 * The state is a journal's row changes, applied in order. That needs no table definitions: an index is built
 * when it is first scanned and kept up from then on, so a journal opens under code with other indexes.
 */
export class State implements Tables {
  private readonly tables = new Map<string, TableData>();

  static of(entries: Iterable<Entry>): State {
    const state = new State();
    for (const entry of entries) state.fold(entry);
    return state;
  }

  fold(entry: Entry): void {
    for (const change of entry.changes ?? []) this.apply(change);
  }

  /** Applies a change and returns the one that undoes it. */
  apply([name, key, row]: Change): Change {
    const { rows, indexes } = this.dataOf(name);
    const before = rows.get(key);
    if (row === null) rows.delete(key);
    else rows.set(key, row);
    for (const index of indexes.values()) index.replace(key, before, row ?? undefined);
    return [name, key, before ?? null];
  }

  get<Row>(table: Table<Row, string> | Table<Row>, key: Key): Row | undefined {
    return this.dataOf(table.name).rows.get(String(key)) as Row | undefined;
  }

  count<Row>(table: Table<Row, string> | Table<Row>): number {
    return this.dataOf(table.name).rows.size;
  }

  scan<Row, Index extends string>(table: Table<Row, Index>, name: Index, range: Range = {}): Iterable<Row> {
    const { rows, indexes } = this.dataOf(table.name);
    // Every call scans tables that are nearly always empty, such as the subscribers and the late writes.
    if (rows.size === 0) return [];
    let index = indexes.get(name);
    if (!index) {
      index = new OrderedIndex(table.indexes?.[name] as (row: unknown) => Place | undefined);
      for (const [key, row] of rows) index.replace(key, undefined, row);
      indexes.set(name, index);
    }
    return index.scan(range) as Iterable<Row>;
  }

  get size(): number {
    return [...this.tables.values()].reduce((sum, { rows }) => sum + rows.size, 0);
  }

  /** Gives the changes that build this state from nothing. */
  dump(): Change[] {
    return [...this.tables].flatMap(([name, { rows }]) =>
      [...rows].map(([key, row]): Change => [name, key, row]),
    );
  }

  private dataOf(name: string): TableData {
    let data = this.tables.get(name);
    if (!data) {
      data = { rows: new Map(), indexes: new Map() };
      this.tables.set(name, data);
    }
    return data;
  }
}
