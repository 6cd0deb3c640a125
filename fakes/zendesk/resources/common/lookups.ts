// Many resources have the same two reads: one record by its id, and an unfiltered list.
import { z } from "zod";
import type { Table } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { defineOperation, type Operation } from "../../../contract/operation.ts";
import { found } from "../../wire/errors.ts";
import { type Listing, type Page, paginate, pagingFields } from "../../wire/paging.ts";
import { type Id, id } from "./values.ts";

/** How an operation's behaviour is known, for the coverage page. */
export type Provenance = Pick<Operation, "source" | "unverified">;

/** Defines `zendesk.<name>.get`, which takes `<name>_id` and answers 404 if `find` gives nothing. */
export function findOperation<Row>(
  name: string,
  provenance: Provenance,
  find: (tx: Tx, key: Id) => Row | undefined,
): Operation<unknown, Row> {
  const field = `${name}_id`;
  return defineOperation({
    id: `zendesk.${name}.get`,
    writes: false,
    target: [field],
    ...provenance,
    input: z.object({ [field]: id }),
    run: (tx, input) => found(find(tx, input[field] ?? "")),
  });
}

export function getOperation<Row>(
  name: string,
  table: Table<Row, string>,
  provenance: Provenance,
): Operation<unknown, Row> {
  return findOperation(name, provenance, (tx, key) => tx.get(table, key));
}

/** Defines `zendesk.<name>.list` for a list that takes no filters. */
export function listOperation<Row>(
  name: string,
  provenance: Provenance,
  listRows: (tx: Tx) => Listing<Row>,
): Operation<unknown, Page<Row>> {
  return defineOperation({
    id: `zendesk.${name}.list`,
    writes: false,
    ...provenance,
    input: z.object(pagingFields),
    run: (tx, paging) => paginate(tx, listRows(tx), paging),
  });
}
