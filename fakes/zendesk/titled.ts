// What macros and views have in common: a title, a position, and being switched on or off.
import { z } from "zod";
import type { Place, Table } from "../../world/state/table.ts";
import { defineOperation, type Operation } from "../contract/operation.ts";
import type { Provenance } from "./lookups.ts";
import { type Page, pageOf, pagingFields, whole } from "./paging.ts";
import type { Row } from "./rows.ts";
import { flag } from "./values.ts";

export interface Titled extends Row {
  title: string;
  position: number;
}

export const TITLED_DEFAULTS = { active: true, description: null, restriction: null, default: false };

const ORDERS = {
  position: (row: Titled): Place => [row.position, row.id],
  alphabetical: (row: Titled): Place => [row.title.toLowerCase(), row.id],
  created_at: (row: Titled): Place => [row.created_at, row.id],
  updated_at: (row: Titled): Place => [row.updated_at, row.id],
};
type Order = keyof typeof ORDERS;

export function orderOrPosition<Name extends string>(
  orders: Record<Name, unknown>,
  sortBy = "",
): Name | "position" {
  return Object.hasOwn(orders, sortBy) ? (sortBy as Name) : "position";
}

export function titledTable<Kept extends Titled>(name: string): Table<Kept, Order> {
  return { name: `zendesk.${name}`, key: (row) => row.id, indexes: ORDERS };
}

export function titledList<Kept extends Titled>(
  name: string,
  table: Table<Kept, Order>,
  provenance: Provenance,
): Operation<unknown, Page<Kept>> {
  return defineOperation({
    id: `zendesk.${name}.list`,
    writes: false,
    ...provenance,
    input: z.object({ active: flag.optional(), query: z.string().optional(), ...pagingFields }),
    run(tx, { active, query = "", ...paging }) {
      const order = orderOrPosition(ORDERS, paging.sort_by);
      const keep = (row: Kept): boolean =>
        (active === undefined || (row.active ?? true) === active) &&
        row.title.toLowerCase().includes(query.toLowerCase());
      return pageOf(tx, { ...whole(tx, table, order), keep }, paging);
    },
  });
}
