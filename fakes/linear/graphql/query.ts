// Getting, listing and searching, which every type has in the same form.
import { z } from "zod";
import { unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import { defineOperation, type Operation } from "../../contract/operation.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import { teams } from "../data/tables.ts";
import { candidatesFor } from "../lists/filter.ts";
import { connection, type Listing, listFields, type Page, pageOf } from "../lists/pager.ts";
import { SEARCH_CAVEATS, type Search, scopeOf, search, searchFields } from "../lists/search.ts";
import { Entity } from "../models/model.ts";
import { inputByName } from "../writes/columns.ts";
import { type RootField, refusalOfName, rootField, shapeOf, translate } from "./binding.ts";

const LIST_CAVEATS = [
  "Cursors are not in the vendor's encoding, and paging backwards follows Relay's rules.",
  "In a filter, a field that is given directly on a collection acts as `some`.",
];

export function getting(records: Records): Operation<{ id: string }, Row> {
  return defineOperation({
    id: `linear.${records.noun}.get`,
    writes: false,
    source: "specification",
    target: ["id"],
    input: z.object({ id: z.string() }),
    run: (tx, { id }) => records.need(tx, id),
  });
}

export interface ListOptions {
  tool?: string;
  /** It takes a `query`, and is then a search. */
  searches?: boolean;
  moreInput?: z.ZodRawShape;
}

export function listing(
  records: Records,
  { tool, searches, moreInput }: ListOptions = {},
): Operation<Listing & Search, Page> {
  const shape = searches ? { ...listFields, ...searchFields } : { ...listFields, ...moreInput };
  return defineOperation<Listing & Search, Page>({
    id: `linear.${records.noun}.list`,
    tool,
    writes: false,
    source: "specification",
    unverified: [...LIST_CAVEATS, ...(searches ? SEARCH_CAVEATS : [])],
    input: z.object(shape),
    canonical: (tables, input) => inputByName(tables, input, { team: teams }),
    run(tx, input) {
      if (input.query !== undefined) return search(tx, records, input);
      const scope = scopeOf(tx);
      return pageOf(records, candidatesFor(records, input.filter ?? {}, scope), input, scope);
    },
  });
}

export function getField(
  name: string,
  get: Operation<unknown, Row>,
  records: Records,
  key = "id",
): RootField {
  return rootField(name, get, ({ id, hash }, { door }) => {
    if (hash && !id) throw unsupported(`"hash" in Linear's ${name}`);
    return new Entity(records, door.call(get, { [key]: id }, refusalOfName(records, id, door)));
  });
}

const SEARCH_ARGUMENTS = {
  renamed: { term: "query", sorts: "sort" },
  loose: ["teamId"],
};

export function listField(
  name: string,
  list: Operation<unknown, Page>,
  records: Records,
  prepare?: (args: Fields) => Fields,
): RootField {
  return rootField(name, list, (args, context) => {
    const { input } = translate(name, prepare?.(args) ?? args, shapeOf(list), context, SEARCH_ARGUMENTS);
    return connection(records, context.door.call(list, input));
  });
}

/** The field that gets one row, and the one that lists them. */
export function readFields(records: Records, one: string, many: string, options?: ListOptions): RootField[] {
  return [getField(one, getting(records), records), listField(many, listing(records, options), records)];
}
