import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import type { Table, Tables } from "../../world/table.ts";
import type { Request } from "../http.ts";
import { showGroup, showOrganization, showUser } from "./shapes.ts";
import { groups, type Id, organizations, users } from "./tables.ts";

/** The arrays that `?include=users,groups` adds beside the main key. */
export function sideLoads(request: Request, tables: Tables, rows: readonly object[]): Fields {
  const load = <Row>(
    table: Table<Row, string>,
    fields: string[],
    show: (row: Row, origin: string) => Fields,
  ): Fields[] => {
    const ids = new Set(
      rows.flatMap((row) => fields.map((field) => (row as Fields)[field] as Id | null | undefined)),
    );
    return [...ids]
      .flatMap((id) => (id && tables.get(table, id)) || [])
      .map((row) => show(row, request.origin));
  };
  // zenpy sends Python's `None` when it wants nothing.
  const names = (request.query.get("include") ?? "")
    .split(",")
    .filter((name) => name !== "" && name !== "None");
  return Object.fromEntries(
    names.map((name) => {
      if (name === "users")
        return [name, load(users, ["requester_id", "submitter_id", "assignee_id", "author_id"], showUser)];
      if (name === "groups") return [name, load(groups, ["group_id"], showGroup)];
      if (name === "organizations") return [name, load(organizations, ["organization_id"], showOrganization)];
      throw unsupported(`side-loading "${name}" from Zendesk`);
    }),
  );
}
