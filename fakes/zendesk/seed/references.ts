import type { Path } from "../../../rules/match/spec-error.ts";
import { first, type Table, type Tables } from "../../../world/state/table.ts";
import { missing } from "../../shared/seeding.ts";
import { userByEmail } from "../people/directory.ts";
import { type User, users } from "../people/tables.ts";
import type { Id } from "../values.ts";
import type { SeededUser } from "./schema.ts";

/** The row that a seed refers to, which must be in it. */
export function referred<Row extends { id: Id }>(
  tables: Tables,
  what: string,
  table: Table<Row, "id">,
  key: Id,
  path: Path,
): Row {
  const row = tables.get(table, key);
  if (row) return row;
  const knownIds = [...tables.scan(table, "id")].map(({ id }) => id);
  return missing(what, key, knownIds, path);
}

/** The user with this email, id or name. If there is none, `add` is given what is known of them. */
export function customer(
  tables: Tables,
  who: string | SeededUser | undefined,
  add: (fields: SeededUser) => User,
): Id {
  const text = typeof who === "object" ? undefined : (who ?? "customer@example.com");
  const fields = typeof who === "object" ? who : text?.includes("@") ? { email: text } : { name: text };
  const known =
    (fields.email === undefined ? undefined : userByEmail(tables, fields.email)) ??
    tables.get(users, text ?? fields.id ?? "") ??
    (text === undefined ? undefined : first(tables.scan(users, "name", { prefix: [text] })));
  return (known ?? add(fields)).id;
}
