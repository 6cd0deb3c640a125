// A row's fields as operations, seeds and effects give them: in snake case, with names in place of ids.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Changes } from "../../shared/changes.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const text = z.string();
export const textOrNull = text.nullable();
export const texts = z.array(text);
export const optionalText = text.optional();
export const flag = z.boolean().optional();
export const dateOrNull = z.iso.date().nullable();
export const priority = z.int().min(0).max(4);
export const color = text.regex(/^#([\da-f]{3}){1,2}$/i, "must be a color such as #EB5757");
export const chosenId = text.regex(UUID, "must be a UUID").optional();
export const pastTime = text.refine((time) => !Number.isNaN(Date.parse(time)), "must be a time").optional();

export interface Column<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** The row's field, where it is not the name in camel case, with `Id` or `Ids` for a reference. */
  field?: string;
  records?: Records;
  /** Which rows a reference may mean, given the columns before it. */
  fits?(candidate: Row, row: Row): boolean;
}

type Narrowing = Pick<Column, "field" | "fits">;

export function value<Schema extends z.ZodType>(schema: Schema, field?: string): Column<Schema> {
  return { schema, field };
}

export function link(records: Records, narrowing?: Narrowing): Column<typeof textOrNull> {
  return { schema: textOrNull, records, ...narrowing };
}

export function firmLink(records: Records, narrowing?: Narrowing): Column<typeof text> {
  return { schema: text, records, ...narrowing };
}

export function links(records: Records, narrowing?: Narrowing): Column<typeof texts> {
  return { schema: texts, records, ...narrowing };
}

export type ColumnSet = Record<string, Column>;
export type Values<Set extends ColumnSet> = { [Name in keyof Set]: z.output<Set[Name]["schema"]> };
type Shape<Set extends ColumnSet> = { [Name in keyof Set]: Set[Name]["schema"] };
type OptionalShape<Set extends ColumnSet> = { [Name in keyof Set]: z.ZodOptional<Set[Name]["schema"]> };

function rowField(name: string, { field, records, schema }: Column): string {
  const camel = name.replace(/_(\w)/g, (_match, letter: string) => letter.toUpperCase());
  if (!records) return field ?? camel;
  return field ?? (schema === texts ? camel.replace(/s$/, "Ids") : `${camel}Id`);
}

/** The same members in another order are no change. */
export function asSet(ids: readonly string[], before: unknown): string[] {
  const members = [...new Set(ids)];
  const isSame = Array.isArray(before) && isDeepStrictEqual(before.toSorted(), members.toSorted());
  return isSame ? before : members;
}

/** A call's input with one name for each thing that it refers to, whether it gave an id or a name. */
export function inputByName(tables: Tables, input: Fields, references: Record<string, Records>): Fields {
  const named = Object.entries(references).flatMap(([name, records]) => {
    const nameOf = (reference: unknown): unknown => {
      const row = typeof reference === "string" ? records.find(tables, reference) : undefined;
      return row ? records.nameOf(row) : reference;
    };
    const given = input[name];
    return given ? [[name, Array.isArray(given) ? given.map(nameOf) : nameOf(given)]] : [];
  });
  return { ...input, ...Object.fromEntries(named) };
}

export class Columns<Set extends ColumnSet> {
  readonly shape: Shape<Set>;
  readonly optional: OptionalShape<Set>;
  readonly references: Record<string, Records> = {};
  private readonly list: (Column & { name: string; field: string })[];

  constructor(columns: Set) {
    this.list = Object.entries(columns).map(([name, one]) => ({ ...one, name, field: rowField(name, one) }));
    this.shape = Object.fromEntries(this.list.map(({ name, schema }) => [name, schema])) as Shape<Set>;
    const optional = this.list.map(({ name, schema }) => [name, schema.optional()]);
    this.optional = Object.fromEntries(optional) as OptionalShape<Set>;
    for (const { name, records } of this.list) if (records) this.references[name] = records;
  }

  /** The row with what the input gives. Throws if a reference leads nowhere. */
  applied<Item extends Row>(tables: Tables, row: Item, input: Partial<Values<Set>>): Item {
    const next: Row = { ...row };
    for (const { name, field, records, fits } of this.list) {
      const given: unknown = input[name];
      if (given === undefined) continue;
      if (!records || given === null) {
        next[field] = given;
        continue;
      }
      const idOf = (reference: string): string =>
        records.need(tables, reference, (candidate) => fits?.(candidate, next) ?? true).id;
      next[field] = Array.isArray(given) ? asSet(given.map(idOf), row[field]) : idOf(given as string);
    }
    return next as Item;
  }

  named(tables: Tables, row: Row): Values<Set> {
    const entries = this.list.map(({ name, field, records, schema }) => {
      if (!records) return [name, row[field] ?? null];
      if (schema !== texts) return [name, records.nameAt(tables, row[field])];
      return [name, records.getEach(tables, row[field]).map((one) => records.nameOf(one))];
    });
    return Object.fromEntries(entries);
  }

  /** Ids decide what changed, since two people can have one name. */
  changes(tables: Tables, before: Row, after: Row): Changes {
    const [from, to] = [this.named(tables, before), this.named(tables, after)];
    const changed = this.list.filter(({ field, schema }) => {
      const blank = schema === texts ? [] : null;
      return !isDeepStrictEqual(before[field] ?? blank, after[field] ?? blank);
    });
    return Object.fromEntries(changed.map(({ name }) => [name, { from: from[name], to: to[name] }]));
  }
}
