import type { CallContext } from "../../contract/call-context.ts";
import { issueName, recordName } from "../resources/data/lookups.ts";
import type { Records } from "../resources/data/records.ts";
import type { Issue, Row } from "../resources/data/rows.ts";
import { issues } from "../resources/data/tables.ts";
import { operationsById } from "../resources/registry.ts";

/** Records a read of a row that an update could overwrite. A stale search result does not count. */
export function noteRead(records: Records, row: Row, context: CallContext): void {
  if (!operationsById.has(`linear.${records.noun}.update`)) return;
  if (records.get(context.tables, row.id)?.updatedAt !== row.updatedAt) return;
  context.noteRead(records === issues ? issueName(row as Issue) : recordName(records.noun, row.id));
}
