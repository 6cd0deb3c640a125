// What all rows have in common: their times, and their place in the incremental exports.
import type { Place, Table, Tables } from "../../world/state/table.ts";
import type { Tx } from "../../world/transaction.ts";
import { type Changes, changesBetween } from "../shared/changes.ts";
import { type Id, secondsOf, stamp } from "./values.ts";

/** Rises with every write, so that an export's cursor can never be overtaken. */
export type ExportMark = [second: number, serial: number];

export interface Row {
  id: Id;
  created_at: string;
  updated_at: string;
  /** Missing until the row is first written after seeding. It is never shown. */
  exported?: ExportMark;
  /** A seed may set any of the vendor's other fields. */
  [field: string]: unknown;
}

export interface Named extends Row {
  name: string;
}

/** What a row needs in order to be shown. */
export interface Site {
  readonly tables: Tables;
  readonly origin: string;
}

export function tableOf<Kept extends { id: Id }>(name: string): Table<Kept, "id"> {
  return { name: `zendesk.${name}`, key: (row) => row.id, indexes: { id: (row) => [row.id] } };
}

const lastMark: Table<{ mark: ExportMark }> = { name: "zendesk.export_mark", key: () => "last" };

function nextMark(tx: Tx, time: string): ExportMark {
  const [second, serial] = tx.get(lastMark, "last")?.mark ?? [0, 0];
  return tx.put(lastMark, { mark: [Math.max(second, secondsOf(time)), serial + 1] }).mark;
}

export function exportPlace({ id, updated_at, exported }: Row): Place {
  return [...(exported ?? [secondsOf(updated_at), 0]), id];
}

export function timesNow(tx: Tx): { created_at: string; updated_at: string } {
  const at = stamp(tx.now);
  return { created_at: at, updated_at: at };
}

export function marked<Kept extends Row>(tx: Tx, row: Kept): Kept {
  return { ...row, exported: nextMark(tx, row.updated_at) };
}

/** The stamp rises even within one second, or a safe update could not tell two writes apart. */
export function touched<Kept extends Row>(tx: Tx, row: Kept): Kept {
  return marked(tx, { ...row, updated_at: stamp(Math.max(tx.now, Date.parse(row.updated_at) + 1000)) });
}

export function urlOf({ origin }: Site, resource: string, id: Id): string {
  return `${origin}/api/v2/${resource}/${id}.json`;
}

/** A row with its address, over the defaults of its kind. */
export function shown(site: Site, resource: string, defaults: object, row: Row): Row {
  const { exported: _exported, ...fields } = row;
  return { url: urlOf(site, resource, row.id), ...defaults, ...fields };
}

/** Compares two versions of a row, taking a field that is not stored to have its default. */
export function diffRows(before: Row, after: Row, defaults: object, fields: object): Changes {
  return changesBetween<Row>({ ...defaults, ...before }, { ...defaults, ...after }, Object.keys(fields));
}
