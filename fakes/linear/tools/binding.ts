// What Linear's two sets of tools share.
import { z } from "zod";
import { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import type { Records } from "../data/records.ts";
import type { Row } from "../data/rows.ts";
import * as t from "../data/tables.ts";
import type { Page } from "../lists/pager.ts";
import { operations } from "../resources/registry.ts";
import { showRead, type View } from "./view.ts";

export const MAX_PAGE = 250;

export const optional = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);
export const clearable = (description: string): z.ZodType<string | null | undefined> =>
  z.string().nullish().describe(`${description}. Null clears it`);
export const priority = z
  .int()
  .min(0)
  .max(4)
  .optional()
  .describe("0 none, 1 urgent, 2 high, 3 medium, 4 low");
export const issueReference = z.string().describe("An issue's identifier, such as ENG-1");

export function operation(name: string): Operation<unknown, Row> {
  const found = operations.find(({ id }) => id === `linear.${name}`);
  if (!found) throw new Error(`Linear has no operation ${name}`);
  return found as Operation<unknown, Row>;
}

/** Calls an operation with the input that `prepare` gives. If that finds a name wanting, the call is refused. */
export function callWith<Output>(
  door: CallContext,
  called: Operation<unknown, Output>,
  args: Fields,
  prepare: () => Fields,
): Output {
  let input: Fields;
  try {
    input = prepare();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return door.call(called, args, error);
  }
  return door.call(called, input);
}

/** The filter for a relation that an argument names. */
export function is(
  tables: Tables,
  records: Records,
  reference: string | null | undefined,
): Fields | undefined {
  if (reference === undefined) return undefined;
  return reference === null || reference === "null"
    ? { null: true }
    : { id: { eq: records.need(tables, reference).id } };
}

/** For a type of which each team may have one with that name. */
function isCalled(
  tables: Tables,
  records: Records,
  name: string | undefined,
  ...others: Fields[]
): Fields | undefined {
  if (name === undefined) return undefined;
  const { id } = records.need(tables, name);
  return { or: [{ id: { eq: id } }, { name: { eqIgnoreCase: name } }, ...others] };
}

export const issueFilters = {
  query: optional("Words to search for in titles and descriptions"),
  team: optional("A team's key or name"),
  state: optional("A state's name or type"),
  assignee: optional('A user\'s name or email, "me", or "null" for nobody'),
  label: optional("A label's name"),
  project: optional("A project's name"),
};

export function issueFilter(tables: Tables, args: z.output<z.ZodObject<typeof issueFilters>>): Fields {
  const label = isCalled(tables, t.labels, args.label);
  return {
    team: is(tables, t.teams, args.team),
    state: isCalled(tables, t.states, args.state, { type: { eq: args.state?.toLowerCase() } }),
    assignee: is(tables, t.users, args.assignee),
    labels: label && { some: label },
    project: is(tables, t.projects, args.project),
  };
}

export interface Listed {
  rows: Fields[];
  cursor?: string;
}

type Paging = { limit?: number; cursor?: string } & Fields;

/** One page of a type's list. `select` gives the rest of the operation's input, such as its filter. */
export function list(
  door: CallContext,
  records: Records,
  view: View,
  args: Paging,
  select: () => Fields = () => ({}),
): Listed {
  const { limit: first, cursor: after, orderBy, includeArchived } = args;
  const listing = operation(`${records.noun}.list`) as Operation<unknown, unknown>;
  const input = (): Fields =>
    JSON.parse(JSON.stringify({ first, after, orderBy, includeArchived, ...select() }));
  const { rows, cursors, hasNextPage } = callWith(door, listing, args, input) as Page;
  return {
    rows: rows.map((row) => showRead(door, records, row, view)),
    cursor: hasNextPage ? cursors.at(-1) : undefined,
  };
}
