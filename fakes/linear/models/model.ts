// What a GraphQL type's fields mean. Selections, filters and sorts all read from a model.
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { among, type Records, type Source } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { organizations } from "../data/tables.ts";
import { ORGANIZATION } from "../data/workspace.ts";

export interface Scope {
  tables: Tables;
  now: number;
  /** A GraphQL selection can read a secret back. A filter or a tool cannot. */
  secrets?: CallContext["secrets"];
  warn(message: string): void;
}

export interface ToOne<Item = Row> {
  records: Records;
  /** The row's field that holds the id, when one does. */
  via?: string;
  read(row: Item, scope: Scope): Row | undefined;
}

export interface ToMany<Item = Row> {
  records: Records;
  read(row: Item, scope: Scope): Source;
  /** The list is one of the record's own fields, so reading it is reading the record. */
  own?: boolean;
}

export interface Model<Item extends Row = Row> {
  records: Records<Item>;
  /** Fields that are read from the row, and are null when it lacks them. */
  stored: string;
  values?: Record<string, (row: NoInfer<Item>, scope: Scope, args: Fields) => unknown>;
  one?: Record<string, ToOne<NoInfer<Item>>>;
  many?: Record<string, ToMany<NoInfer<Item>>>;
}

const ALWAYS_STORED = ["id", "createdAt", "updatedAt", "archivedAt"];

export interface CompleteModel extends Required<Omit<Model, "stored">> {
  stored: ReadonlySet<string>;
}

export function defineModel<Item extends Row>(model: Model<Item>): CompleteModel {
  const { records, stored, values = {}, one = {}, many = {} } = model as unknown as Model;
  return { records, stored: new Set([...ALWAYS_STORED, ...stored.split(" ")]), values, one, many };
}

export function toOne(records: Records, via: string): ToOne {
  return { records, via, read: (row, { tables }) => records.get(tables, row[via]) };
}

/** The rows that name this one in their field `via`. */
export function toMany(records: Records, via: string): ToMany {
  return { records, read: (row, { tables }) => records.within(tables, via, row.id) };
}

/** The rows that this one names in its field `via`. */
export function listedIn(records: Records, via: string): ToMany {
  return { records, own: true, read: (row, { tables }) => among(records.getEach(tables, row[via])) };
}

export function allOf(records: Records): ToMany {
  return { records, read: (_row, { tables }) => records.all(tables) };
}

export const organization: ToOne = { records: organizations, read: () => ORGANIZATION };

/** A row on its way through a GraphQL selection. */
export class Entity {
  wasRead = false;

  constructor(
    readonly records: Records,
    readonly row: Row,
  ) {}
}
