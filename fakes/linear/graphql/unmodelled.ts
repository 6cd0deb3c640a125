// What a field that no model has comes back as, and whether its caller is told.
import {
  type DocumentNode,
  type FieldNode,
  type GraphQLOutputType,
  type GraphQLResolveInfo,
  getNamedType,
  isEnumType,
  isListType,
  isNonNullType,
  isScalarType,
  Kind,
} from "graphql";
import type { Fields } from "../../../world/journal/entry.ts";
import { FOUNDED } from "../data/workspace.ts";

const BLANK_SCALARS: Fields = {
  Boolean: false,
  Int: 0,
  Float: 0,
  DateTime: FOUNDED,
  // The SDK passes these through JSON.parse.
  JSON: "{}",
  JSONObject: {},
};

/** Fields of features that nothing here can switch on, so that blank is the true answer. */
const TRULY_BLANK =
  /^(avatarUrl|logoUrl|icon|botActor|onBehalfOf|favorite|syncedWith|inheritedFrom|metadata|customerTicketCount|integrationSourceType|status(Emoji|Label|UntilAt)|retired\w+|sla[A-Z]\w+|snoozed\w+|auto(Archived|Closed)\w*|external(User|Thread)\w*)$/;

const wholesale = new WeakSet<FieldNode>();

/** The SDK selects every field of a type, in a fragment with the type's name. That shows no interest in any one. */
export function markWholesaleFields(document: DocumentNode): void {
  for (const definition of document.definitions) {
    if (
      definition.kind !== Kind.FRAGMENT_DEFINITION ||
      definition.name.value !== definition.typeCondition.name.value
    )
      continue;
    for (const selection of definition.selectionSet.selections)
      if (selection.kind === Kind.FIELD) wholesale.add(selection);
  }
}

export function isConnection(type: GraphQLOutputType): boolean {
  return getNamedType(type).name.endsWith("Connection");
}

export function deservesWarning({ fieldName, fieldNodes, returnType }: GraphQLResolveInfo): boolean {
  return (
    isConnection(returnType) ||
    !(TRULY_BLANK.test(fieldName) || fieldNodes.every((node) => wholesale.has(node)))
  );
}

/** The SDK selects some sixty fields of an issue, and one null where the schema forbids it fails the call. */
export function blank(type: GraphQLOutputType): unknown {
  if (!isNonNullType(type)) return null;
  const inner = type.ofType;
  if (isListType(inner)) return [];
  if (isEnumType(inner)) return inner.getValues()[0]?.value;
  return isScalarType(inner) ? (BLANK_SCALARS[inner.name] ?? "") : {};
}
