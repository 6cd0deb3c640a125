// Checking arguments against a user's own JSON Schema.
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import type { JsonSchemaType, JsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/types.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { Tool } from "../../fakes/tool.ts";
import type { Fields } from "../../world/entry.ts";
import { ServiceError } from "../../world/failure.ts";

/** The SDK's own, which reads every schema as draft 7. */
export const validators = new AjvJsonSchemaValidator();
let current: AjvJsonSchemaValidator | undefined;
const compiled = new WeakMap<object, JsonSchemaValidator<unknown>>();

/** MCP's dialect is 2020-12. A schema that only draft 7 can read, as with a list for `items`, is read as that. */
function compile(schema: JsonSchemaType): JsonSchemaValidator<unknown> {
  current ??= new AjvJsonSchemaValidator(
    formats.default(new Ajv2020({ strict: false, validateSchema: false, allErrors: true })),
  );
  try {
    return current.getValidator(schema);
  } catch {
    return validators.getValidator(schema);
  }
}

export function problemsBySchema({ name }: Tool, schema: Fields, args: Fields): string[] {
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
