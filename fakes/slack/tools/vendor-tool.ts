// What the tools of mcp.slack.com share. That server takes only a user's token, so they act as its owner.
import { z } from "zod";
import type { Refusal } from "../../../world/failure.ts";
import type { Fields } from "../../../world/journal/entry.ts";
import type { CallContext } from "../../contract/call-context.ts";
import type { Operation } from "../../contract/operation.ts";
import { defineTool, type Tool } from "../../contract/tool.ts";
import type { Method } from "../method.ts";
import { USER_TOKEN } from "../tokens.ts";
import { callAs } from "./calling.ts";

export const channelId = z.string().describe("A channel's id");
export const format = { response_format: z.enum(["detailed", "concise"]).optional() };

interface Definition<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  operation: Operation;
  /** `call` runs the operation. */
  answer(
    args: z.output<z.ZodObject<Shape>>,
    call: (input: Fields, refusal?: Refusal) => Fields,
    door: CallContext,
  ): Fields;
}

export function vendorTool<Shape extends z.ZodRawShape>(name: string, definition: Definition<Shape>): Tool {
  const { description, input, operation, answer } = definition;
  return defineTool({
    name: `slack_${name}`,
    description,
    input: z.object(input),
    operations: [operation],
    call: (door, args) => ({
      value: answer(args, (...given) => callAs(USER_TOKEN, door, operation as Method, ...given), door),
    }),
  });
}
