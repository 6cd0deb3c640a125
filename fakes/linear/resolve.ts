// The one resolver for every field of the schema.
import {
  type GraphQLOutputType,
  type GraphQLResolveInfo,
  getNamedType,
  isEnumType,
  isListType,
  isNonNullType,
  isScalarType,
} from "graphql";
import type { Fields } from "../../world/entry.ts";
import { unsupported } from "../../world/failure.ts";
import type { Door } from "../service.ts";
import type { RootFields } from "./binding.ts";
import { commentRootFields } from "./comments.ts";
import { directoryRootFields } from "./directory.ts";
import { issueName } from "./issue-rules.ts";
import { issueRootFields } from "./issues.ts";
import { Entity, models, organization } from "./model.ts";
import { among, connection, type Listing, pageOf } from "./pager.ts";

const rootFields: RootFields = { ...directoryRootFields, ...issueRootFields, ...commentRootFields };

const BLANK_SCALARS: Fields = {
  Boolean: false,
  Int: 0,
  Float: 0,
  DateTime: organization.createdAt,
  // The SDK passes these through JSON.parse.
  JSON: "{}",
  JSONObject: {},
};

/** The SDK selects some sixty fields of an issue, and one null where the schema forbids it fails the call. */
function blank(type: GraphQLOutputType): unknown {
  if (!isNonNullType(type)) return null;
  const inner = type.ofType;
  if (isListType(inner)) return [];
  if (isEnumType(inner)) return inner.getValues()[0]?.value;
  return isScalarType(inner) ? (BLANK_SCALARS[inner.name] ?? "") : {};
}

function fieldOf({ type, row }: Entity, name: string, args: Fields, door: Door): unknown {
  const { tables } = door;
  const { values, one, many } = models[type];
  const [toOne, toMany] = [one?.[name], many?.[name]];
  if (toOne) {
    const related = toOne[1](row, tables);
    return related ? new Entity(toOne[0], related) : null;
  }
  if (toMany)
    return connection(toMany[0], pageOf(toMany[0], among(toMany[1](row, tables)), args as Listing, door));
  return values?.[name] ? values[name](row, tables) : row[name];
}

export function resolveField(source: unknown, args: Fields, door: Door, info: GraphQLResolveInfo): unknown {
  const { fieldName, parentType, returnType } = info;
  if (info.path.prev === undefined) {
    const root = rootFields[fieldName];
    if (!root) throw unsupported(`the Linear ${info.operation.operation} ${fieldName}`);
    return root(args, door);
  }
  // A mutation's reply is no read, or a write would excuse itself. Nor is listing an issue's comments.
  const isRead = info.operation.operation === "query" && fieldName !== "id" && fieldName !== "comments";
  if (isRead && source instanceof Entity && source.type === "Issue") {
    door.noteRead(issueName(source.row.identifier));
  }
  const value =
    source instanceof Entity ? fieldOf(source, fieldName, args, door) : (source as Fields)[fieldName];
  if (value !== undefined) return value;
  if (getNamedType(returnType).name.endsWith("Connection")) {
    door.warn(`Linear's ${parentType.name}.${fieldName} is not modelled, so it came back empty`);
  }
  return blank(returnType);
}
