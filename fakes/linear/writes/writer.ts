// Creating, changing and deleting the rows of one type, with the effects that say so.
import { z } from "zod";
import { defineEffect, type EffectKind } from "../../../world/effect.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { Tx } from "../../../world/transaction.ts";
import { type Changes, changesSchema } from "../../shared/changes.ts";
import { recordName } from "../data/lookups.ts";
import type { Records } from "../data/records.ts";
import { type Row, touched } from "../data/rows.ts";
import { type ColumnSet, Columns, text, type Values } from "./columns.ts";

export interface Rules<Item extends Row, Set extends ColumnSet> {
  records: Records<Item>;
  columns: Set;
  /** The columns by which a person knows a row. Every effect has them. */
  identity: readonly (keyof Set & string)[];
  /** The columns that hold what a person reads. */
  prose?: readonly (keyof Set & string)[];
  /** The columns that are meant for contact details, or hold ids, which `no_pii` skips. */
  exempt?: readonly (keyof Set & string)[];
  internal?: boolean;
  /** What a new row holds until its input says otherwise. */
  blank?(tx: Tx): Fields;
  /** Checks a row that is about to be stored, and adds what follows from it. */
  settle?(tx: Tx, row: Item, before: Item | undefined): Item;
}

/** Every effect on an issue has its `identifier`, so that one `where` finds them all. */
function asInEffects<Value>({ issue, ...others }: Record<string, Value>): Record<string, Value> {
  return issue === undefined ? others : { identifier: issue, ...others };
}

function picked<Value>(from: Record<string, Value>, names: readonly string[]): Record<string, Value> {
  return Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
}

export class Writer<Item extends Row, Set extends ColumnSet> {
  readonly records: Records<Item>;
  readonly columns: Columns<Set>;
  readonly created: EffectKind;
  readonly updated: EffectKind;
  readonly deleted: EffectKind;
  private readonly identity: Record<string, z.ZodType>;

  constructor(private readonly rules: Rules<Item, Set>) {
    const { records, identity, prose = [], exempt = [], internal } = rules;
    this.records = records;
    this.columns = new Columns(rules.columns);
    const shape: Record<string, z.ZodType> = this.columns.shape;
    this.identity = { id: text, ...asInEffects(picked(shape, identity)) };
    const saying = (read: (data: Fields, name: string) => unknown): EffectKind["says"] =>
      prose.length > 0 ? (data) => prose.flatMap((name) => read(data, name) || []).join("\n") : undefined;

    this.created = defineEffect<Fields>({
      kind: `linear.${records.noun}.create`,
      data: z.object({ id: text, ...asInEffects(shape) }),
      generated: ["id"],
      exempt: ["id", ...exempt.map((name) => `${name}*`)],
      internal,
      says: saying((data, name) => data[name]),
    });
    this.updated = defineEffect<Fields>({
      kind: `linear.${records.noun}.update`,
      data: z.object({ ...this.identity, changes: changesSchema(shape) }),
      exempt: [
        ...Object.keys(this.identity),
        "changes.*.from*",
        ...exempt.map((name) => `changes.${name}.*`),
      ],
      internal,
      says: saying(({ changes }, name) => (changes as Changes)[name]?.to),
      revises: ({ id, changes }) => ({ record: recordName(records.noun, id), changes: changes as Changes }),
    });
    this.deleted = this.effect("delete");
  }

  /** An effect that says only which row it was. It sends out nothing new, so `no_pii` skips its fields. */
  effect(verb: string): EffectKind {
    const kind = `linear.${this.records.noun}.${verb}`;
    return defineEffect<Fields>({ kind, data: z.object(this.identity), exempt: ["*"] });
  }

  identify(tables: Tables, row: Item): Fields {
    return { id: row.id, ...asInEffects(picked(this.columns.named(tables, row), this.rules.identity)) };
  }

  /** `given` holds the row's fields that are no columns. */
  create(tx: Tx, input: Partial<Values<Set>> & { id?: string }, given: Fields = {}): Item {
    const start = { ...this.records.start(tx, input.id), ...this.rules.blank?.(tx), ...given } as Item;
    const row = this.settled(tx, this.columns.applied(tx, start, input));
    tx.emit(this.created, { id: row.id, ...asInEffects<unknown>(this.columns.named(tx, row)) });
    return this.records.put(tx, row);
  }

  /** Setting fields to what they already are has no effect. */
  update(tx: Tx, before: Item, input: Partial<Values<Set>>): Item {
    const row = this.settled(tx, this.columns.applied(tx, before, input), before);
    const changes = this.columns.changes(tx, before, row);
    if (Object.keys(changes).length === 0) return before;
    tx.emit(this.updated, { ...this.identify(tx, before), changes });
    return this.records.put(tx, touched(tx, row));
  }

  delete(tx: Tx, row: Item): Item {
    tx.emit(this.deleted, this.identify(tx, row));
    this.records.delete(tx, row);
    return row;
  }

  private settled(tx: Tx, row: Item, before?: Item): Item {
    return this.rules.settle?.(tx, row, before) ?? row;
  }
}
