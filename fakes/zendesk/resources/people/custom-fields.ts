// Users and organizations both keep their custom fields in a nested object, which an update merges.
import { isRecord } from "../../../../rules/match/values.ts";
import type { Fields } from "../../../../world/journal/entry.ts";
import { type Changes, changesBetween } from "../../../shared/changes.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import type { Row } from "../common/rows.ts";

/** Gives the row with these fields applied. Its custom fields, under `nested`, are merged key by key. */
export function applyFields<Stored extends Row>(row: Stored, fields: Fields, nested: string): Stored {
  const sent = fields[nested];
  const merged = isRecord(sent) ? { [nested]: { ...(row[nested] as Fields), ...sent } } : {};
  return { ...row, ...withoutUndefined(fields), ...merged };
}

/** Makes each custom field a change of its own, so that setting one does not read as overwriting the others. */
export function flattenChanges(changes: Changes, nested: string): Changes {
  const { [nested]: change, ...plain } = changes;
  if (!change) return plain;
  const [from, to] = [change.from, change.to].map((side) => (isRecord(side) ? side : {})) as [Fields, Fields];
  for (const [key, values] of Object.entries(changesBetween(from, to, Object.keys(to))))
    plain[`${nested}.${key}`] = values;
  return plain;
}
