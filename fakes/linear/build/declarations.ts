// Reads a GraphQL schema back out of the type declarations that @linear/sdk generated from it.
import { parse } from "@babel/parser";
import type { Node, TSType, TSTypeElement } from "@babel/types";

export interface Field {
  type: string;
  args?: Map<string, Field>;
  deprecated?: string;
}

export type Definition =
  | { kind: "scalar" }
  | { kind: "enum" | "union"; members: string[] }
  | { kind: "type" | "interface" | "input"; fields: Map<string, Field>; interfaces: string[] };

const BUILT_IN_SCALARS = ["ID", "String", "Boolean", "Int", "Float"];

/** The bundler adds `$1` to names that clash, and the generator writes `ID` as `Id`. */
function nameOf(identifier: string): string {
  return identifier
    .replace(/\$\d+$/, "")
    .replace(/^(Issue|EntityIdentifier|WorkflowDefinition)?IdComparator$/, "$1IDComparator");
}

function referenceIn(type: TSType): { name: string; argument?: TSType } | undefined {
  if (type.type !== "TSTypeReference" || type.typeName.type !== "Identifier") return undefined;
  return { name: nameOf(type.typeName.name), argument: type.typeParameters?.params[0] };
}

/** Returns undefined for a type that is not plain GraphQL, which marks the result type of an operation. */
function typeOf(type: TSType): string | undefined {
  if (type.type === "TSIndexedAccessType") {
    const { indexType } = type;
    return indexType.type === "TSLiteralType" && indexType.literal.type === "StringLiteral"
      ? `${indexType.literal.value}!`
      : undefined;
  }
  const reference = referenceIn(type);
  if (!reference?.argument) return reference && `${reference.name}!`;
  const inner = typeOf(reference.argument);
  if (reference.name === "Array") return inner && `[${inner}]!`;
  return reference.name === "Maybe" || reference.name === "InputMaybe" ? inner?.replace(/!$/, "") : undefined;
}

function deprecationOf(node: Node): string | undefined {
  return /@deprecated ?(.*)/.exec(node.leadingComments?.at(-1)?.value ?? "")?.[1]?.trim();
}

function fieldsOf(members: readonly TSTypeElement[]): Map<string, Field> | undefined {
  const fields = new Map<string, Field>();
  for (const member of members) {
    if (member.type !== "TSPropertySignature" || member.key.type !== "Identifier") return undefined;
    const type =
      member.key.name === "__typename"
        ? "String"
        : member.typeAnnotation && typeOf(member.typeAnnotation.typeAnnotation);
    if (!type) return undefined;
    // An optional member that is not `Maybe` had a default value, which the declarations lose.
    fields.set(member.key.name, {
      type: member.optional ? type.replace(/!$/, "") : type,
      deprecated: deprecationOf(member),
    });
  }
  return fields;
}

function definitionOf(type: TSType): Definition | undefined {
  const parts = type.type === "TSIntersectionType" || type.type === "TSUnionType" ? type.types : [type];
  const names = parts.flatMap((part) => {
    const reference = referenceIn(part);
    return reference && !reference.argument ? [reference.name] : [];
  });
  if (names.length === parts.length && type.type !== "TSIntersectionType")
    return { kind: "union", members: names };
  const last = parts.at(-1);
  const fields =
    last?.type === "TSTypeLiteral" && names.length === parts.length - 1 ? fieldsOf(last.members) : undefined;
  return fields && { kind: fields.delete("__typename") ? "type" : "input", fields, interfaces: names };
}

/** Moves each `<Type><Field>Args` onto its field, and marks the types that others extend as interfaces. */
function link(definitions: Map<string, Definition>): void {
  const argumentLists = new Map(
    [...definitions.keys()].filter((name) => name.endsWith("Args")).map((name) => [name.toLowerCase(), name]),
  );
  for (const [name, definition] of definitions) {
    if (!("fields" in definition)) continue;
    for (const parent of definition.interfaces)
      Object.assign(definitions.get(parent) ?? {}, { kind: "interface" });
    for (const [fieldName, field] of definition.fields) {
      const listName = argumentLists.get(`${name}${fieldName.replaceAll("_", "")}args`.toLowerCase()) ?? "";
      const list = definitions.get(listName);
      if (list && "fields" in list) field.args = list.fields;
      definitions.delete(listName);
    }
  }
}

export function readDefinitions(declarations: string): Map<string, Definition> {
  const generated = declarations.slice(
    declarations.indexOf("\ntype Maybe<"),
    declarations.indexOf("//#endregion"),
  );
  const { program } = parse(generated, { sourceType: "module", plugins: [["typescript", { dts: true }]] });
  const definitions = new Map<string, Definition>();
  for (const node of program.body) {
    if (node.type === "TSEnumDeclaration") {
      const members = node.members.flatMap(({ initializer }) =>
        initializer?.type === "StringLiteral" ? [initializer.value] : [],
      );
      definitions.set(nameOf(node.id.name), { kind: "enum", members });
    }
    if (node.type !== "TSTypeAliasDeclaration" || node.typeParameters) continue;
    if (node.id.name === "Scalars" && node.typeAnnotation.type === "TSTypeLiteral") {
      for (const member of node.typeAnnotation.members) {
        const name =
          member.type === "TSPropertySignature" && member.key.type === "Identifier" ? member.key.name : "";
        if (!BUILT_IN_SCALARS.includes(name)) definitions.set(name, { kind: "scalar" });
      }
      continue;
    }
    const definition = /Fragment$/.test(node.id.name) ? undefined : definitionOf(node.typeAnnotation);
    if (definition) definitions.set(nameOf(node.id.name), definition);
  }
  link(definitions);
  return definitions;
}
