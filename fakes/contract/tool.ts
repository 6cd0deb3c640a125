// MCP tools are a third way to reach a service's operations, beside routes and GraphQL fields.
import { z } from "zod";
import type { Fields } from "../../world/journal/entry.ts";
import type { CallContext } from "./call-context.ts";
import type { Operation } from "./operation.ts";

export interface ToolResult {
  /** Text is given as it is, and anything else as JSON. */
  value: unknown;
  /** The arguments that fetch the next page, if there is one. */
  next?: Fields;
  /** `value` is already a whole MCP result. */
  whole?: boolean;
}

export interface Tool<Arguments = Fields> {
  readonly name: string;
  /** The description is written for a model to read. */
  readonly description: string;
  readonly input: z.ZodType<Arguments>;
  /** A user's own schema, which is offered and enforced in place of `input`. */
  readonly jsonSchema?: Fields;
  /** Other names under which an argument is accepted, though the schema does not list them. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** The operations that the tool may call. Bad arguments are recorded as a refused call of the first. */
  readonly operations: readonly [Operation, ...Operation[]];
  /** `rawArgs` holds the arguments as they were before `input` parsed them. */
  call(context: CallContext, args: Arguments, rawArgs: Fields): ToolResult;
}

/** A vendor's own MCP server. */
export interface ToolServer {
  readonly host: string;
  /** The kinds of bearer token that the server takes under `auth: strict`. */
  readonly tokenKinds: readonly string[];
  /** The operations that each tool calls, for messages that cannot wait for the tools to load. */
  readonly calls: Readonly<Record<string, readonly string[]>>;
  /** Each path that the server answers at, with the loader of the tools there. */
  readonly paths: ReadonlyMap<string, () => Promise<readonly Tool[]>>;
}

export function defineTool<Arguments>(tool: Tool<Arguments>): Tool {
  return tool as Tool;
}

/** Makes a tool whose arguments and result are the operation's own. */
export function plainTool(operation: Operation, description = operation.description): Tool {
  return {
    name: operation.tool ?? operation.id,
    description: description ?? `Calls ${operation.id}.`,
    input: operation.input as Tool["input"],
    operations: [operation],
    call: (context, _parsed, rawArgs) => ({ value: context.call(operation, rawArgs) ?? null }),
  };
}

export function isReadOnly({ operations }: Tool): boolean {
  return operations.every(({ writes }) => !writes);
}

/** Accepts text that a model may well send as a number, such as an id. */
export const looseText = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string(),
);

/** Accepts an integer that a model may well send as text. */
export function looseInteger(max?: number, min = 1): z.ZodType<number> {
  const integer = z.int().min(min);
  return z.preprocess(
    (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
    max === undefined ? integer : integer.max(max),
  );
}

export function pagingArguments(max: number): {
  limit: z.ZodOptional<z.ZodType<number>>;
  cursor: z.ZodOptional<z.ZodString>;
} {
  return {
    limit: looseInteger(max).optional().describe("The most items on one page"),
    cursor: z.string().optional().describe("For a later page, as the page before it gave it"),
  };
}
