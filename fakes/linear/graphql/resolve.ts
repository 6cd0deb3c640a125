// The one resolver for every field of the schema.

import { type GraphQLResolveInfo, getNamedType } from "graphql";
import { isAbsent } from "../../../rules/match/values.ts";
import { Refusal, unsupported } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import { rowsIn } from "../data/records.ts";
import { connection, isListed, type Listing, type ListScope, pageOf } from "../lists/pager.ts";
import { Entity } from "../models/model.ts";
import { modelOf, readerOf } from "../models/registry.ts";
import { rootFields } from "../resources/registry.ts";
import type { Context } from "./binding.ts";
import { checkResolved } from "./limits.ts";
import { noteRead } from "./reads.ts";
import { blank, deservesWarning, isConnection } from "./unmodelled.ts";

/** One request's way through the schema. */
export interface Walk extends Context {
  scope: ListScope;
  /** How many fields it has resolved. */
  fields: number;
}

const byAddress = new Map(rootFields.map((field) => [field.address, field]));

function resolveRoot(args: Fields, walk: Walk, info: GraphQLResolveInfo): unknown {
  const address = `${info.operation.operation} ${info.fieldName}`;
  const root = byAddress.get(address);
  if (!root) throw unsupported(`the Linear ${address}`);
  try {
    // Objects in arguments have no prototype, and rows must be plain JSON.
    return root.resolve(JSON.parse(JSON.stringify(args)), walk);
  } catch (error) {
    const isRejected = error instanceof Refusal && error.failure.reason === "reject";
    if (isRejected && root.operation.writes) return { success: false };
    throw error;
  }
}

/** Listing what hangs from a record is no read of it. */
function noteSelected(entity: Entity, field: string, door: CallContext): void {
  const list = modelOf(entity.records).many[field];
  if (entity.wasRead || field === "id" || (list && !list.own)) return;
  entity.wasRead = true;
  noteRead(entity.records, entity.row, door);
}

function fieldOf(
  { records, row }: Entity,
  args: Fields,
  scope: ListScope,
  info: GraphQLResolveInfo,
): unknown {
  const { one, many } = modelOf(records);
  const [toOne, toMany] = [one[info.fieldName], many[info.fieldName]];
  if (toOne) {
    const related = toOne.read(row, scope);
    return related ? new Entity(toOne.records, related) : null;
  }
  if (!toMany) return readerOf(records, info.fieldName)?.(row, scope, args);
  const source = toMany.read(row, scope);
  if (isConnection(info.returnType))
    return connection(toMany.records, pageOf(toMany.records, source, args as Listing, scope));
  return rowsIn(source).flatMap((item) => (isListed(item, {}) ? new Entity(toMany.records, item) : []));
}

export function resolveField(source: unknown, args: Fields, walk: Walk, info: GraphQLResolveInfo): unknown {
  const { fieldName, parentType, returnType } = info;
  checkResolved(++walk.fields);
  if (info.path.prev === undefined) return resolveRoot(args, walk, info);
  if (!(source instanceof Entity)) return (source as Fields)[fieldName] ?? blank(returnType);
  // A mutation's reply is no read, or a write would excuse itself.
  if (info.operation.operation === "query") noteSelected(source, fieldName, walk.door);
  const value = fieldOf(source, args, walk.scope, info);
  if (value === undefined && deservesWarning(info))
    walk.door.warn(`Linear's ${parentType.name}.${fieldName} is not modelled, so it came back empty`);
  // The SDK passes a field of this type through JSON.parse.
  if (!isAbsent(value) && getNamedType(returnType).name === "JSON") return JSON.stringify(value);
  return value ?? blank(returnType);
}
