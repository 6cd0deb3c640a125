// faultgate's own tools and those of mcp.linear.app share these arguments, filters and calls.
import { z } from "zod";
import { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { Tables } from "../../../world/state/table.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import { pagingArguments } from "../../contract/tool.ts";
import type { Records } from "../resources/data/records.ts";
import type { Row } from "../resources/data/rows.ts";
import * as t from "../resources/data/tables.ts";
import { operationsById } from "../resources/registry.ts";
import { priority as priorityLevel } from "../resources/writes/schemas.ts";
import { MAX_PAGE_SIZE, type Page } from "../wire/lists/pager.ts";
import { showRead, type View } from "./view.ts";

export const optional = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);
export const clearable = (description: string): z.ZodType<string | null | undefined> =>
  z.string().nullish().describe(`${description}. Null clears it`);
export const priority = priorityLevel.optional().describe("0 none, 1 urgent, 2 high, 3 medium, 4 low");
export const issueReference = z.string().describe("An issue's identifier, such as ENG-1");
export const pageArguments = pagingArguments(MAX_PAGE_SIZE);

export function operation(name: string): Operation<unknown, Row> {
  const found = operationsById.get(`linear.${name}`);
  if (!found) throw new Error(`Linear has no operation ${name}`);
  return found as Operation<unknown, Row>;
}

/** Calls an operation with the input that `prepare` gives, or records the call as refused if that throws. */
export function callPrepared<Output>(
  context: CallContext,
  target: Operation<unknown, Output>,
  args: Fields,
  prepare: () => Fields,
): Output {
  let input: Fields;
  try {
    input = prepare();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return context.call(target, args, error);
  }
  return context.call(target, input);
}

/** Builds the filter for a relation that an argument names. */
export function filterById(tables: Tables, records: Records, reference?: string | null): Fields | undefined {
  if (reference === undefined) return undefined;
  if (reference === null || reference === "null") return { null: true };
  return { id: { eq: records.require(tables, reference).id } };
}

/** Builds a filter by name, for a type of which each team may have a row with that name. */
function filterByName(tables: Tables, records: Records, name?: string, byType?: boolean): Fields | undefined {
  if (name === undefined) return undefined;
  const { id } = records.require(tables, name);
  const matches: Fields[] = [{ id: { eq: id } }, { name: { eqIgnoreCase: name } }];
  return { or: byType ? [...matches, { type: { eq: name.toLowerCase() } }] : matches };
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
  const label = filterByName(tables, t.labels, args.label);
  return {
    team: filterById(tables, t.teams, args.team),
    state: filterByName(tables, t.states, args.state, true),
    assignee: filterById(tables, t.users, args.assignee),
    labels: label && { some: label },
    project: filterById(tables, t.projects, args.project),
  };
}

export interface ToolPage {
  rows: Fields[];
  cursor?: string;
}

type Paging = { limit?: number; cursor?: string } & Fields;

/** Lists one page of a type. `select` gives the rest of the operation's input, such as its filter. */
export function listPage(
  context: CallContext,
  records: Records,
  view: View,
  args: Paging,
  select: () => Fields = () => ({}),
): ToolPage {
  const { limit: first, cursor: after, orderBy, includeArchived } = args;
  const listing = operation(`${records.noun}.list`) as Operation<unknown, unknown>;
  const input = (): Fields =>
    JSON.parse(JSON.stringify({ first, after, orderBy, includeArchived, ...select() }));
  const { rows, cursors, hasNextPage } = callPrepared(context, listing, args, input) as Page;
  return {
    rows: rows.map((row) => showRead(context, records, row, view)),
    cursor: hasNextPage ? cursors.at(-1) : undefined,
  };
}
