// Getting and listing what issues refer to. The SDK fetches each relation lazily, by its id.
import { z } from "zod";
import type { Table, Tables } from "../../world/table.ts";
import { defineOperation, type Operation } from "../service.ts";
import type { RootFields } from "./binding.ts";
import { notFound } from "./errors.ts";
import { findTeam } from "./lookups.ts";
import { Entity, organization, type TypeName } from "./model.ts";
import { connection, listFields, pageOf } from "./pager.ts";
import { comments, labels, type Order, type Row, states, teams, users, VIEWER_ID } from "./tables.ts";

interface Resource {
  name: string;
  type: TypeName;
  /** The root field that gets one. With an `s` it lists them. */
  field: string;
  table: Table<Row, Order>;
  find?(tables: Tables, id: string): Row | undefined;
  listTool?: string;
}

const resources: Resource[] = [
  { name: "team", type: "Team", field: "team", table: teams, find: findTeam, listTool: "linear_list_teams" },
  {
    name: "user",
    type: "User",
    field: "user",
    table: users,
    find: (tables, id) => tables.get(users, id === "me" ? VIEWER_ID : id),
  },
  { name: "state", type: "WorkflowState", field: "workflowState", table: states },
  { name: "label", type: "IssueLabel", field: "issueLabel", table: labels },
  { name: "comment", type: "Comment", field: "comment", table: comments },
] as Resource[];

function bind({ name, type, field, table, find, listTool }: Resource): {
  operations: Operation[];
  fields: RootFields;
} {
  const get = defineOperation({
    id: `linear.${name}.get`,
    writes: false,
    target: ["id"],
    input: z.object({ id: z.string() }),
    run: (tx, { id }) => (find ? find(tx, id) : tx.get(table, id)) ?? notFound(type),
  });
  const list = defineOperation({
    id: `linear.${name}.list`,
    tool: listTool,
    writes: false,
    input: z.object(listFields),
    run: (tx, listing) =>
      pageOf(type, (order, range) => tx.scan(table, order, range), listing, { tables: tx, now: tx.now }),
  });
  return {
    operations: [get, list],
    fields: {
      [field]: (args, door) => new Entity(type, door.call(get, args)),
      [`${field}s`]: (args, door) => connection(type, door.call(list, args)),
    },
  };
}

const getOrganization = defineOperation({
  id: "linear.organization.get",
  writes: false,
  input: z.object({}),
  run: () => organization,
});

const bound = resources.map(bind);
const byId: RootFields = Object.assign({}, ...bound.map(({ fields }) => fields));

export const directoryOperations = [...bound.flatMap(({ operations }) => operations), getOrganization];

export const directoryRootFields: RootFields = {
  ...byId,
  viewer: (_args, door) => byId.user?.({ id: "me" }, door),
  organization: (_args, door) => new Entity("Organization", door.call(getOrganization, {})),
};
