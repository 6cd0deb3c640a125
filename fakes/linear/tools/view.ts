// A row as a tool shows it, read through the same models as a GraphQL selection.
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { type Records, rowsIn } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { noteRead } from "../graphql/reads.ts";
import { modelOf, readerOf } from "../models/registry.ts";

/**
 * `fields` are the model's, with spaces between, and `as:field` renames one. A related row is shown by its name,
 * unless `nested` has fields for it.
 */
export interface View {
  fields: string;
  nested?: Record<string, View>;
}

export function show(door: CallContext, records: Records, row: Row, { fields, nested = {} }: View): Fields {
  const scope = { tables: door.tables, now: door.now, warn: (message: string) => door.warn(message) };
  const { one, many } = modelOf(records);
  const shown = fields.split(" ").map((entry) => {
    const [name = "", field = name] = entry.split(":");
    const inner = nested[name];
    const related = (type: Records, item: Row): unknown =>
      inner ? show(door, type, item, inner) : type.nameOf(item);
    const [toOne, toMany] = [one[field], many[field]];
    if (toMany)
      return [
        name,
        rowsIn(toMany.read(row, scope)).flatMap((item) =>
          item.archivedAt ? [] : [related(toMany.records, item)],
        ),
      ];
    const item = toOne?.read(row, scope);
    if (toOne) return [name, item ? related(toOne.records, item) : null];
    const read = readerOf(records, field);
    if (!read) throw new Error(`Linear's ${records.type} has no field ${field}`);
    return [name, read(row, scope)];
  });
  return Object.fromEntries(shown);
}

/** For the result of a read, after which the agent knows the row. */
export function showRead(door: CallContext, records: Records, row: Row, view: View): Fields {
  noteRead(records, row, door);
  return show(door, records, row, view);
}
