// The operations that every type has in the same form.
import { z } from "zod";
import type { EffectKind } from "../../../world/effect.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tx } from "../../../world/transaction.ts";
import { defineOperation, type Operation } from "../../contract/operation.ts";
import type { Records } from "../data/records.ts";
import { type Row, stampOf, touched } from "../data/rows.ts";
import { type ColumnSet, chosenId, inputByName, text, type Values } from "./columns.ts";
import type { Writer } from "./writer.ts";

export interface WriteOptions<Shape extends z.ZodRawShape>
  extends Pick<Operation, "tool" | "source" | "unverified" | "target"> {
  input: Shape;
  effects: readonly EffectKind[];
  /** The input fields that are recorded by name. */
  references?: Record<string, Records>;
}

/** Unless it says otherwise, a write follows the descriptions in the vendor's schema. */
export function defineWrite<Shape extends z.ZodRawShape, Output>(
  name: string,
  { input, references = {}, ...options }: WriteOptions<Shape>,
  run: (tx: Tx, input: z.output<z.ZodObject<Shape>>) => Output,
): Operation<z.output<z.ZodObject<Shape>>, Output> {
  return defineOperation({
    id: `linear.${name}`,
    writes: true,
    source: "specification",
    ...options,
    input: z.object(input),
    canonical: (tables, given) => inputByName(tables, given as Fields, references),
    run,
  });
}

/** A write on one row, which the input names under the type's noun. */
export function defineWriteOn<Item extends Row, Shape extends z.ZodRawShape>(
  records: Records<Item>,
  verb: string,
  { input, references, ...options }: WriteOptions<Shape>,
  run: (tx: Tx, row: Item, input: z.output<z.ZodObject<Shape>>) => Item,
): Operation {
  const { noun } = records;
  const shape: z.ZodRawShape = { [noun]: text, ...input };
  return defineWrite(
    `${noun}.${verb}`,
    { ...options, target: [noun], input: shape, references: { ...references, [noun]: records } },
    (tx, given) => run(tx, records.need(tx, given[noun] as string), given as z.output<z.ZodObject<Shape>>),
  );
}

type Caveats = Pick<Operation, "source" | "unverified">;

export function creating<Item extends Row, Set extends ColumnSet>(
  writer: Writer<Item, Set>,
  required: readonly (keyof Set & string)[],
  caveats?: Caveats,
): Operation {
  const { shape, optional, references } = writer.columns;
  const demanded = Object.fromEntries(required.map((name) => [name, shape[name]]));
  const input: z.ZodRawShape = { id: chosenId, ...optional, ...demanded };
  return defineWrite(
    `${writer.records.noun}.create`,
    { ...caveats, input, references, effects: [writer.created] },
    (tx, given) => writer.create(tx, given as Partial<Values<Set>>),
  );
}

export function updating<Item extends Row, Set extends ColumnSet>(
  writer: Writer<Item, Set>,
  fixed: readonly (keyof Set & string)[] = [],
  caveats?: Caveats,
): Operation {
  const { optional, references } = writer.columns;
  const input = Object.fromEntries(Object.entries(optional).filter(([name]) => !fixed.includes(name)));
  return defineWriteOn(
    writer.records,
    "update",
    { ...caveats, input, references, effects: [writer.updated] },
    (tx, row, given) => writer.update(tx, row, given as Partial<Values<Set>>),
  );
}

export function deleting<Item extends Row, Set extends ColumnSet>(
  writer: Writer<Item, Set>,
  caveats?: Caveats,
): Operation {
  const options = { ...caveats, input: {}, effects: [writer.deleted] };
  return defineWriteOn(writer.records, "delete", options, (tx, row) => writer.delete(tx, row));
}

export type Shelf = "listed" | "archive" | "trash";

export function shelfOf(row: Row): Shelf {
  if (row.trashed) return "trash";
  return row.archivedAt ? "archive" : "listed";
}

/** What is in the trash is archived too. Otherwise `trashed` is null, never false. */
export function shelved<Item extends Row>(tx: Tx, row: Item, shelf: Shelf): Item {
  const archivedAt = shelf === "listed" ? null : (row.archivedAt ?? stampOf(tx));
  return touched(tx, { ...row, archivedAt, trashed: shelf === "trash" || null });
}

const VERB_BY_SHELF = { listed: "unarchive", archive: "archive", trash: "delete" };

/** For a type whose delete only moves a row to the trash. */
export function shelving<Item extends Row, Set extends ColumnSet>(
  writer: Writer<Item, Set>,
  shelf: Shelf,
): Operation {
  const verb = VERB_BY_SHELF[shelf];
  const effect = writer.effect(verb);
  return defineWriteOn(writer.records, verb, { input: {}, effects: [effect] }, (tx, row) => {
    if (shelfOf(row) === shelf || (shelf === "archive" && row.trashed)) return row;
    tx.emit(effect, writer.identify(tx, row));
    return writer.records.put(tx, shelved(tx, row, shelf));
  });
}
