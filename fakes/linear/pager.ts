// One Relay pager for every connection. Lists are newest first.
import { z } from "zod";
import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import { type Place, type Range, take } from "../../world/table.ts";
import { badArgument } from "./errors.ts";
import { compileFilter, type Scope } from "./filter.ts";
import { Entity, type TypeName } from "./model.ts";
import { type Order, placeOf, type Row } from "./tables.ts";

const MAX_PAGE_SIZE = 250;

export const listFields = {
  filter: z.record(z.string(), z.unknown()).nullish(),
  first: z.int().nullish(),
  after: z.string().nullish(),
  last: z.int().nullish(),
  before: z.string().nullish(),
  orderBy: z.enum(["createdAt", "updatedAt"]).nullish(),
  includeArchived: z.boolean().nullish(),
  sort: z.array(z.unknown()).nullish(),
};
export type Listing = z.output<z.ZodObject<typeof listFields>>;

export type Source = (order: Order, range: Range) => Iterable<Row>;

export interface Page {
  rows: Row[];
  cursors: string[];
  hasNextPage: boolean;
  hasPreviousPage: boolean;
}

function compare([stampA, serialA]: Place, [stampB, serialB]: Place): number {
  return String(stampA).localeCompare(String(stampB)) || Number(serialA) - Number(serialB);
}

/** A source for rows that are already in hand. */
export function among(rows: readonly Row[]): Source {
  return (order, { after, reverse }) => {
    const direction = reverse ? -1 : 1;
    return rows
      .filter((row) => !after || direction * compare(placeOf(row, order), after) > 0)
      .sort((a, b) => direction * compare(placeOf(a, order), placeOf(b, order)));
  };
}

function placeIn(cursor: string, argument: string): Place {
  try {
    return z.tuple([z.string(), z.number()]).parse(JSON.parse(Buffer.from(cursor, "base64").toString()));
  } catch {
    throw badArgument(argument, `${argument} is not a valid pagination cursor identifier`);
  }
}

export function pageOf(
  type: TypeName,
  source: Source,
  listing: Listing,
  scope: Scope,
  keep?: (row: Row) => boolean,
): Page {
  if (listing.sort?.length) throw unsupported(`the "sort" argument of a Linear list; "orderBy" works`);
  const backwards = Boolean(listing.before || listing.last) && !listing.after;
  const argument = backwards ? "last" : "first";
  const size = listing[argument] ?? listing.first ?? 50;
  if (size < 1) throw badArgument(argument, `${argument} must not be less than 1`);
  if (size > MAX_PAGE_SIZE)
    throw badArgument(argument, `${argument} must not be greater than ${MAX_PAGE_SIZE}`);
  const order = listing.orderBy ?? "createdAt";
  const cursor = backwards ? listing.before : listing.after;
  const after = cursor ? placeIn(cursor, backwards ? "before" : "after") : undefined;
  const fits = compileFilter(type, listing.filter ?? {}, scope);
  const found = take(
    source(order, { after, reverse: !backwards }),
    size + 1,
    (row) => (listing.includeArchived || !row.archivedAt) && fits(row) && (keep?.(row) ?? true),
  );
  const rows = backwards ? found.slice(0, size).reverse() : found.slice(0, size);
  const [more, resumed] = [found.length > size, after !== undefined];
  return {
    rows,
    cursors: rows.map((row) => Buffer.from(JSON.stringify(placeOf(row, order))).toString("base64")),
    hasNextPage: backwards ? resumed : more,
    hasPreviousPage: backwards ? more : resumed,
  };
}

export function connection(type: TypeName, { rows, cursors, hasNextPage, hasPreviousPage }: Page): Fields {
  const nodes = rows.map((row) => new Entity(type, row));
  return {
    nodes,
    edges: nodes.map((node, index) => ({ node, cursor: cursors[index] })),
    pageInfo: {
      hasNextPage,
      hasPreviousPage,
      startCursor: cursors[0] ?? null,
      endCursor: cursors.at(-1) ?? null,
    },
  };
}
