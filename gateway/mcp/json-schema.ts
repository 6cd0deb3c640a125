// A tool's arguments are checked here against a JSON Schema that a user wrote.
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { JsonSchemaType, JsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/types.js";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { Tool } from "../../fakes/contract/tool.ts";
import { fitsRegex } from "../../rules/match/regex.ts";
import { ServiceError } from "../../world/failure.ts";
import type { Fields } from "../../world/journal/entry.ts";

/** Ajv tells patterns apart by their `toString`, and wants a `code` that only standalone validators use. */
const regExp = Object.assign(
  (source: string, flags: string) => {
    const regex = new RegExp(source, flags);
    return { test: (text: string) => fitsRegex(text, regex), toString: () => String(regex) };
  },
  { code: "new RegExp" },
);
const OPTIONS = { strict: false, validateSchema: false, allErrors: true, code: { regExp } };

/** These validators read every schema as draft 7, as the MCP SDK's default ones do. */
export const validators = new AjvJsonSchemaValidator(formats.default(new Ajv(OPTIONS)));
let validators2020: AjvJsonSchemaValidator | undefined;
const compiled = new WeakMap<object, JsonSchemaValidator<unknown>>();

/** MCP's dialect is 2020-12. A schema that only draft 7 can read, as with a list for `items`, is read as that. */
function compile(schema: JsonSchemaType): JsonSchemaValidator<unknown> {
  validators2020 ??= new AjvJsonSchemaValidator(formats.default(new Ajv2020(OPTIONS)));
  try {
    return validators2020.getValidator(schema);
  } catch {
    return validators.getValidator(schema);
  }
}

export function validateAgainstSchema({ name }: Tool, schema: Fields, args: Fields): string[] {
  try {
    // Ajv remembers schemas by `$id`, and two worlds may give one id to different schemas.
    const { $id: _id, ...anonymous } = schema;
    if (!compiled.has(schema)) compiled.set(schema, compile(anonymous as JsonSchemaType));
  } catch (error) {
    throw new ServiceError(`the inputSchema of the tool ${name} is wrong: ${(error as Error).message}`);
  }
  const { errorMessage } = (compiled.get(schema) as JsonSchemaValidator<unknown>)(args);
  return (errorMessage?.split(/, (?=data\b)/) ?? []).map((problem) =>
    problem.replace(/^data\/(\S+)/, '"$1"').replace(/^data/, "the arguments"),
  );
}
