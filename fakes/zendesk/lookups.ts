// The reads that are the same for every small resource.
import { z } from "zod";
import type { Table } from "../../world/state/table.ts";
import { defineOperation, type Operation, type Source } from "../contract/operation.ts";
import { type Page, pageOf, pagingFields, whole } from "./paging.ts";
import { id } from "./values.ts";
import { found } from "./wire/errors.ts";

export interface Provenance {
  source: Source;
  unverified?: readonly string[];
}

/** `zendesk.<name>.get`, which takes `<name>_id`. */
export function getOperation<Row>(
  name: string,
  table: Table<Row, string>,
  provenance: Provenance,
): Operation<unknown, Row> {
  const field = `${name}_id`;
  return defineOperation({
    id: `zendesk.${name}.get`,
    writes: false,
    target: [field],
    ...provenance,
    input: z.object({ [field]: id }),
    run: (tx, input) => found(tx.get(table, input[field] ?? "")),
  });
}

/** `zendesk.<name>.list`, in the order of ids. */
export function listOperation<Row>(
  name: string,
  table: Table<Row, "id">,
  provenance: Provenance,
): Operation<unknown, Page<Row>> {
  return defineOperation({
    id: `zendesk.${name}.list`,
    writes: false,
    ...provenance,
    input: z.object(pagingFields),
    run: (tx, paging) => pageOf(tx, whole(tx, table, "id"), paging),
  });
}
