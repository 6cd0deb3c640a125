// What updates of users and of organizations have in common.
import { isRecord } from "../../../rules/match/values.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { type Changes, changesBetween } from "../../shared/changes.ts";
import { withoutUndefined } from "../../shared/seeding.ts";
import type { Row } from "../rows.ts";

/** The row with these fields laid over it. Its custom fields, under `nested`, are merged key by key. */
export function overlaid<Kept extends Row>(row: Kept, fields: Fields, nested: string): Kept {
  const sent = fields[nested];
  const merged = isRecord(sent) ? { [nested]: { ...(row[nested] as Fields), ...sent } } : {};
  return { ...row, ...withoutUndefined(fields), ...merged };
}

/** Each custom field as a change of its own, so that setting one does not read as overwriting the others. */
export function keyByKey(changes: Changes, nested: string): Changes {
  const { [nested]: change, ...plain } = changes;
  if (!change) return plain;
  const [from, to] = [change.from, change.to].map((side) => (isRecord(side) ? side : {})) as [Fields, Fields];
  const each = Object.entries(changesBetween(from, to, Object.keys(to)));
  return { ...plain, ...Object.fromEntries(each.map(([key, one]) => [`${nested}.${key}`, one])) };
}
