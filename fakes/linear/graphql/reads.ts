import type { CallContext } from "../../contract/call-context.ts";
import { issueName, recordName } from "../data/lookups.ts";
import type { Records } from "../data/records.ts";
import type { Issue, Row } from "../data/rows.ts";
import { issues } from "../data/tables.ts";
import { REVISED } from "../resources/registry.ts";

/** Says that the caller now knows a row. A copy that a lagging search gave is no read of it. */
export function noteRead(records: Records, row: Row, door: CallContext): void {
  if (!REVISED.has(records) || records.get(door.tables, row.id)?.updatedAt !== row.updatedAt) return;
  door.noteRead(records === issues ? issueName(row as Issue) : recordName(records.noun, row.id));
}
