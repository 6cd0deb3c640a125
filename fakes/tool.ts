// MCP tools: a third door into the operations, beside routes and GraphQL fields.
import type { z } from "zod";
import type { Fields } from "../world/entry.ts";
import type { Door, Operation } from "./service.ts";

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
  /** Written for a model. */
  readonly description: string;
  readonly input: z.ZodType<Arguments>;
  /** A user's own schema, which is offered and enforced in place of `input`. */
  readonly jsonSchema?: Fields;
  /** What it may call. Bad arguments are recorded as a refused call of the first. */
  readonly operations: readonly [Operation, ...Operation[]];
  /** `given` is the arguments before `input` parsed them. */
  call(door: Door, args: Arguments, given: Fields): ToolResult;
}

/** A vendor's own MCP server. */
export interface ToolServer {
  readonly host: string;
  /** The bearer tokens that it takes under `auth: strict`. */
  readonly tokens: readonly string[];
  /** Nothing if no server is at that path. */
  toolsAt(path: string): readonly Tool[] | undefined;
}

export function defineTool<Arguments>(tool: Tool<Arguments>): Tool {
  return tool as Tool;
}

/** The tool whose arguments and result are the operation's own. */
export function plainTool(operation: Operation, description = operation.description): Tool {
  return {
    name: operation.tool ?? operation.id,
    description: description ?? `Calls ${operation.id}.`,
    input: operation.input as Tool["input"],
    operations: [operation],
    call: (door, _args, given) => ({ value: door.call(operation, given) ?? null }),
  };
}

export function isReadOnly({ operations }: Tool): boolean {
  return operations.every(({ writes }) => !writes);
}
