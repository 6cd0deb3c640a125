// What the root fields of the schema have in common.
import { isAbsent } from "../../rules/match/values.ts";
import type { Fields } from "../../world/entry.ts";
import { Refusal, unsupported } from "../../world/failure.ts";
import type { Table } from "../../world/table.ts";
import type { Door } from "../service.ts";
import { badArgument } from "./errors.ts";
import { Entity, type TypeName } from "./model.ts";
import type { Row } from "./tables.ts";

export type RootFields = Record<string, (args: Fields, door: Door) => unknown>;

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The vendor wants UUIDs in these fields, never names. A seed's own ids, such as `u1`, pass as well. */
export function refusalOfIds(
  input: Fields,
  fields: Record<string, Table<Row>>,
  door: Door,
): Refusal | undefined {
  const [field] =
    Object.entries(fields).find(([name, table]) =>
      [input[name] ?? []].flat().some((id) => !UUID.test(String(id)) && !door.tables.get(table, String(id))),
    ) ?? [];
  if (field === undefined) return undefined;
  return badArgument(field, `${Array.isArray(input[field]) ? "each value in " : ""}${field} must be a UUID`);
}

/** Refuses input that would have done something at the vendor, rather than dropping it. */
export function refuseOthers(input: Fields, modelled: readonly string[], mutation: string): void {
  const other = Object.keys(input).find((field) => {
    const value = input[field];
    return (
      !modelled.includes(field) &&
      !isAbsent(value) &&
      value !== false &&
      !(Array.isArray(value) && value.length === 0)
    );
  });
  if (other !== undefined) throw unsupported(`"${other}" in Linear's ${mutation}`);
}

/** A mutation's payload. A `reject` fault comes back in it as `success: false`. */
export function payload(key: string, type: TypeName, write: () => Row): Fields {
  try {
    const row = write();
    return { success: true, lastSyncId: row.serial, [key]: new Entity(type, row) };
  } catch (error) {
    if (!(error instanceof Refusal) || error.failure.reason !== "reject") throw error;
    return { success: false, lastSyncId: 0, [key]: null };
  }
}
