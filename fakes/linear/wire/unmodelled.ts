// Decides what a field that no model has comes back as, and whether the caller is warned.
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
import { FOUNDED_AT } from "../resources/data/workspace.ts";

const BLANK_SCALARS: Fields = {
  Boolean: false,
  Int: 0,
  Float: 0,
  DateTime: FOUNDED_AT,
  // The SDK passes values of the type JSON through JSON.parse.
  JSON: "{}",
  JSONObject: {},
};

/** These fields belong to features that nothing here can switch on, so a blank is the true answer. */
const ALWAYS_BLANK =
  /^(avatarUrl|logoUrl|icon|botActor|onBehalfOf|favorite|syncedWith|inheritedFrom|metadata|customerTicketCount|integrationSourceType|status(Emoji|Label|UntilAt)|retired\w+|sla[A-Z]\w+|snoozed\w+|auto(Archived|Closed)\w*|external(User|Thread)\w*)$/;

const sdkSelections = new WeakSet<FieldNode>();

/** The SDK selects every field in a fragment named after its type, so those fields draw no warning. */
export function markSdkSelections(document: DocumentNode): void {
  for (const definition of document.definitions) {
    if (definition.kind !== Kind.FRAGMENT_DEFINITION) continue;
    if (definition.name.value !== definition.typeCondition.name.value) continue;
    for (const selection of definition.selectionSet.selections)
      if (selection.kind === Kind.FIELD) sdkSelections.add(selection);
  }
}

export function isConnection(type: GraphQLOutputType): boolean {
  return getNamedType(type).name.endsWith("Connection");
}

export function deservesWarning({ fieldName, fieldNodes, returnType }: GraphQLResolveInfo): boolean {
  if (isConnection(returnType)) return true;
  return !ALWAYS_BLANK.test(fieldName) && !fieldNodes.every((node) => sdkSelections.has(node));
}

/** Gives a type's empty value, since one null where the schema forbids it fails the SDK's whole call. */
export function blankValue(type: GraphQLOutputType): unknown {
  if (!isNonNullType(type)) return null;
  const inner = type.ofType;
  if (isListType(inner)) return [];
  if (isEnumType(inner)) return inner.getValues()[0]?.value;
  return isScalarType(inner) ? (BLANK_SCALARS[inner.name] ?? "") : {};
}
