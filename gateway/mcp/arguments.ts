// These functions parse a tool's arguments, or tell a model what it has to change in them.
import { z } from "zod";
import { checkFieldCount } from "../../fakes/contract/http.ts";
import type { Tool } from "../../fakes/contract/tool.ts";
import { likelyTypoOf } from "../../rules/match/nearest.ts";
import { isRecord, valueAt } from "../../rules/match/values.ts";
import type { Fields } from "../../world/journal/entry.ts";
import { validateAgainstSchema } from "./json-schema.ts";
import { KEY_ARGUMENT, schemaOf } from "./tool-list.ts";

export interface CheckedArguments {
  rawArgs: Fields;
  parsed: Fields;
  /** The names of arguments that the tool does not have. */
  unknownNames: string[];
  problems: string[];
}

function formatType(schema: unknown): string {
  if (!isRecord(schema)) return "any";
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return choices.map(formatType).join(" | ");
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `[${formatType(schema.items)}]`;
  if (!isRecord(schema.properties)) return [schema.type ?? "any"].flat().join(" | ");
  const required = (schema.required ?? []) as string[];
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${formatType(field)}`,
  );
  return `{${fields.join(", ")}}`;
}

export function formatArgumentAdvice(tool: Tool, problems: readonly string[]): string {
  const lines = problems.map((problem) => `- ${problem}`).join("\n");
  return `Nothing was done. Fix these arguments and call ${tool.name} again:\n${lines}\nIt takes ${formatType(schemaOf(tool))}`;
}

function describeIssue(args: Fields, { path, message }: z.core.$ZodIssue): string {
  if (path.length === 0) return message;
  const field = `"${z.core.toDotPath(path)}"`;
  return valueAt(args, path.join(".")) === undefined
    ? `${field} is required`
    : `${field}: ${message.replace(/^Invalid \w+: /, "")}`;
}

function resolveAliases({ aliases = {} }: Tool, sent: Fields): Fields {
  const nameFor = (name: string): string => {
    const offered = Object.hasOwn(aliases, name) ? (aliases[name] as string) : name;
    return offered in sent ? name : offered;
  };
  return Object.fromEntries(Object.entries(sent).map(([name, value]) => [nameFor(name), value]));
}

/** Gives a schema, and each of those that it is a union or an intersection of. */
function flattenSchema(schema: Fields): Fields[] {
  const branches = [schema.anyOf, schema.oneOf, schema.allOf].flat().filter(isRecord);
  return [schema, ...branches.flatMap(flattenSchema)];
}

export function checkArguments(tool: Tool, sent: Fields): CheckedArguments {
  checkFieldCount(Object.keys(sent).length);
  const args = resolveAliases(tool, sent);
  const { required = [] } = schemaOf(tool);
  const shapes = flattenSchema(schemaOf(tool));
  const fields = shapes.flatMap(({ properties }) => Object.entries(properties ?? {}));
  const known = fields.map(([name]) => name);
  // A model that must fill in every argument sends null for those that it means to leave out.
  const isBlank = (name: string): boolean =>
    args[name] === null &&
    known.includes(name) &&
    !required.includes(name) &&
    !fields.some(([field, schema]) => field === name && /null|^any$/.test(formatType(schema)));
  const rawArgs = Object.fromEntries(Object.entries(args).filter(([name]) => !isBlank(name)));
  if (!known.includes(KEY_ARGUMENT)) delete rawArgs[KEY_ARGUMENT];
  if (tool.jsonSchema) {
    const problems = validateAgainstSchema(tool, tool.jsonSchema, rawArgs);
    return { rawArgs, parsed: rawArgs, unknownNames: [], problems };
  }

  const takesAny =
    shapes.some((shape) => shape.additionalProperties || shape.patternProperties || shape.$ref) ||
    (known.length === 0 && tool.input.def.type !== "object");
  const unknownNames = takesAny ? [] : Object.keys(rawArgs).filter((name) => !known.includes(name));
  const { data: parsed = {}, error } = tool.input.safeParse(rawArgs);
  const problems = [
    ...unknownNames.map((name) => {
      const suggestion = likelyTypoOf(name, known);
      return `there is no argument ${JSON.stringify(name)}${suggestion ? `. Did you mean "${suggestion}"?` : ""}`;
    }),
    ...required.filter((name) => rawArgs[name] === undefined).map((name) => `"${name}" is required`),
    ...(error?.issues ?? []).map((issue) => describeIssue(rawArgs, issue)),
  ];
  return { rawArgs, parsed, unknownNames, problems: [...new Set(problems)] };
}
