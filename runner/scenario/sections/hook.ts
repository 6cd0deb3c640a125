import { z } from "zod";
import { duration } from "../../../rules/match/schemas.ts";
import { existingPath, type Input, locate } from "../parsing/input.ts";
import { parse } from "../parsing/parse.ts";

export const hookSchema = z.strictObject({
  command: z.string().min(1),
  cwd: z.string().optional(),
  timeoutMs: duration.optional(),
});

/** The command under a scenario's `setup` or `teardown` key. */
export type Hook = z.output<typeof hookSchema>;

/** Reads a hook, or a bare command. By default it runs in the folder of the file that holds it. */
export function readHook(input: Input | undefined): Hook | undefined {
  if (!input) return undefined;
  if (!input.fields) return readHook({ ...input, fields: new Map([["command", input]]) });
  const hook = parse(hookSchema, input);
  return { ...hook, cwd: existingPath(locate(input, ["cwd"]), hook.cwd ?? ".") };
}
