// The root field of a write on one row.
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { Entity } from "../models/model.ts";
import {
  type Context,
  type RootField,
  refusalOfKey,
  refusalOfName,
  rootField,
  shapeOf,
  type Translation,
  translate,
} from "./binding.ts";

export interface MutationOptions extends Translation {
  /** The payload's field for the row, where that is not the type's name. */
  payloadKey?: string;
  /** Reshapes the vendor's input before it is translated. */
  prepare?(given: Fields, context: Context): Fields;
  forAppsOnly?: boolean;
}

export function succeeded(door: CallContext): Fields {
  return { success: true, lastSyncId: door.now };
}

/** Its `id` argument says which row, if the operation acts on one. Otherwise it is the new row's. */
export function mutation(
  name: string,
  operation: Operation,
  records: Records,
  options: MutationOptions = {},
): RootField {
  const { payloadKey = records.type.replace(/^./, (letter) => letter.toLowerCase()), prepare } = options;
  const shape = shapeOf(operation);
  const hasTarget = records.noun in shape;
  return rootField(name, operation, ({ input: nested, id, ...outer }, context) => {
    const { door } = context;
    const given = { ...outer, ...(!hasTarget && id ? { id } : {}), ...(isRecord(nested) ? nested : {}) };
    const { input, refusal } = translate(name, prepare?.(given, context) ?? given, shape, context, options);
    const turnedDown =
      (options.forAppsOnly ? refusalOfKey(name, context) : undefined) ??
      refusal ??
      (hasTarget ? refusalOfName(records, id, door) : undefined);
    const row = door.call(operation, hasTarget ? { [records.noun]: id, ...input } : input, turnedDown) as Row;
    const entity = records.get(door.tables, row.id) ? new Entity(records, row) : null;
    return { ...succeeded(door), [payloadKey]: entity, entity, entityId: row.id };
  });
}
