// MCP tools: a third door into the operations, beside routes and GraphQL fields.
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
  /** Written for a model. */
  readonly description: string;
  readonly input: z.ZodType<Arguments>;
  /** A user's own schema, which is offered and enforced in place of `input`. */
  readonly jsonSchema?: Fields;
  /** Other names that an argument is taken under, though they are not offered. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** What it may call. Bad arguments are recorded as a refused call of the first. */
  readonly operations: readonly [Operation, ...Operation[]];
  /** `given` is the arguments before `input` parsed them. */
  call(door: CallContext, args: Arguments, given: Fields): ToolResult;
}

/** A vendor's own MCP server. */
export interface ToolServer {
  readonly host: string;
  /** The kinds of bearer token that the server takes under `auth: strict`. */
  readonly tokenKinds: readonly string[];
  /** What each tool calls, for messages that cannot wait for the tools to load. */
  readonly calls: Readonly<Record<string, readonly string[]>>;
  /** Each path that it is served at, and the tools there. */
  readonly paths: ReadonlyMap<string, () => Promise<readonly Tool[]>>;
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

/** Text that a model may well send as a number, such as an id. */
export const looseText = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string(),
);

/** A number that a model may well send as text. */
export function looseInteger(most?: number, least = 1): z.ZodType<number> {
  const integer = z.int().min(least);
  return z.preprocess(
    (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
    most === undefined ? integer : integer.max(most),
  );
}

export function pagingArguments(most: number): {
  limit: z.ZodOptional<z.ZodType<number>>;
  cursor: z.ZodOptional<z.ZodString>;
} {
  return {
    limit: looseInteger(most).optional().describe("The most items on one page"),
    cursor: z.string().optional().describe("For a later page, as the page before it gave it"),
  };
}
