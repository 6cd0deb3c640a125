// A view says how a tool shows a row. It reads through the same models as a GraphQL selection.
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { type Records, rowsIn } from "../resources/data/records.ts";
import type { Row } from "../resources/data/rows.ts";
import { createScope } from "../resources/models/model.ts";
import { modelOf, readerOf } from "../resources/models/registry.ts";
import { noteRead } from "../wire/reads.ts";

export interface View {
  /** The model's fields, with spaces between. `alias:field` renames one. */
  fields: string;
  /** The views of related rows. A related row without one is shown by its name. */
  nested?: Record<string, View>;
}

export function show(context: CallContext, records: Records, row: Row, view: View): Fields {
  const scope = createScope(context.tables, context);
  const { one, many } = modelOf(records);
  const entries = view.fields.split(" ").map((entry) => {
    const [name = "", field = name] = entry.split(":");
    const inner = view.nested?.[name];
    const related = (type: Records, item: Row): unknown =>
      inner ? show(context, type, item, inner) : type.nameOf(item);
    const [toOne, toMany] = [one[field], many[field]];
    if (toMany) {
      const items = rowsIn(toMany.read(row, scope)).filter(({ archivedAt }) => !archivedAt);
      return [name, items.map((item) => related(toMany.records, item))];
    }
    const item = toOne?.read(row, scope);
    if (toOne) return [name, item ? related(toOne.records, item) : null];
    const read = readerOf(records, field);
    if (!read) throw new Error(`Linear's ${records.type} has no field ${field}`);
    return [name, read(row, scope)];
  });
  return Object.fromEntries(entries);
}

/** Shows the result of a read, and records that the agent has seen the row. */
export function showRead(context: CallContext, records: Records, row: Row, view: View): Fields {
  noteRead(records, row, context);
  return show(context, records, row, view);
}
