// Linear ships no schema file, so the build derives one from the SDK.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { assertValidSchema, buildSchema } from "graphql";
import { type Definition, type Field, readDefinitions } from "./declarations.ts";

function folderOf(name: string): string {
  return dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
}

function definitionsIn(name: string): Map<string, Definition> {
  const dist = join(folderOf(name), "dist");
  const file = readdirSync(dist).find((entry) => /^index-.+\.d\.mts$/.test(entry));
  if (!file) throw new Error(`${name} no longer has dist/index-<hash>.d.mts`);
  return readDefinitions(readFileSync(join(dist, file), "utf8"));
}

/** Newer SDKs leave out fields that older ones still select, and that the server probably still answers. */
function addMissing(current: Map<string, Definition>, older: Map<string, Definition>): void {
  for (const [name, old] of older) {
    const known = current.get(name);
    if (!known) current.set(name, old);
    else if ("members" in known && "members" in old)
      known.members = [...new Set([...known.members, ...old.members])];
    else if ("fields" in known && "fields" in old && known.kind !== "interface") {
      for (const [field, definition] of old.fields) {
        // An input that is gone cannot be demanded of today's clients.
        const type = known.kind === "input" ? definition.type.replace(/!$/, "") : definition.type;
        if (!known.fields.has(field)) known.fields.set(field, { ...definition, type });
      }
    }
  }
  // A type that only the older SDK has may lack what its interfaces have gained since.
  for (const definition of current.values()) {
    if (!("fields" in definition)) continue;
    for (const parent of definition.interfaces.map((name) => current.get(name))) {
      for (const [field, inherited] of parent && "fields" in parent ? parent.fields : []) {
        if (!definition.fields.has(field)) definition.fields.set(field, inherited);
      }
    }
  }
}

/** Adds what SDKs 33 to 38 send in everyday calls, since most third-party MCP servers still use them. */
function addOldest(definitions: Map<string, Definition>): void {
  const fieldsOf = (name: string): Map<string, Field> => {
    const definition = definitions.get(name);
    if (!definition || !("fields" in definition)) throw new Error(`Linear's schema no longer has ${name}`);
    return definition.fields;
  };
  fieldsOf("Query").get("comment")?.args?.set("issueId", { type: "String" });
  for (const search of ["searchIssues", "searchProjects", "searchDocuments"])
    fieldsOf("Query").get(search)?.args?.set("snippetSize", { type: "Float" });
  fieldsOf("Mutation").get("projectCreate")?.args?.set("connectSlackChannel", { type: "Boolean" });
  fieldsOf("Organization").set("ipRestrictions", { type: "[OrganizationIpRestriction!]" });
  const restriction = { range: "String!", type: "String!", description: "String", enabled: "Boolean!" };
  const fields = new Map(Object.entries(restriction).map(([name, type]) => [name, { type }]));
  definitions.set("OrganizationIpRestriction", { kind: "type", fields, interfaces: [] });
}

function printField(name: string, { type, args, deprecated }: Field, isOutput: boolean): string {
  const list = args?.size ? `(${[...args].map(([arg, field]) => `${arg}: ${field.type}`).join(", ")})` : "";
  const note =
    isOutput && deprecated !== undefined ? ` @deprecated(reason: ${JSON.stringify(deprecated)})` : "";
  return `  ${name}${list}: ${type}${note}`;
}

function print(name: string, definition: Definition): string {
  if (definition.kind === "scalar") return `scalar ${name}`;
  if ("members" in definition) {
    const { kind, members } = definition;
    return kind === "enum"
      ? `enum ${name} { ${members.join(" ")} }`
      : `union ${name} = ${members.join(" | ")}`;
  }
  const { kind, fields, interfaces } = definition;
  const lines = [...fields].map(([fieldName, field]) =>
    printField(fieldName, field, kind === "type" && interfaces.every((parent) => parent === "Node")),
  );
  return `${kind} ${name}${interfaces.length > 0 ? ` implements ${interfaces.join(" & ")}` : ""} {\n${lines.join("\n")}\n}`;
}

export function writeAssets(dir: string): void {
  const definitions = definitionsIn("@linear/sdk");
  addMissing(definitions, definitionsIn("linear-sdk-88"));
  addOldest(definitions);
  const body = [...definitions].map(([name, definition]) => print(name, definition)).join("\n");
  assertValidSchema(buildSchema(body));

  writeFileSync(
    join(dir, "schema.graphql"),
    `# Derived from @linear/sdk. Its licence is in schema.LICENSE.\n${body}\n`,
  );
  copyFileSync(join(folderOf("@linear/sdk"), "LICENSE"), join(dir, "schema.LICENSE"));
}
