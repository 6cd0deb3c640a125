// The tools of mcp.linear.app. Linear publishes no list of them, so all of this is from third parties' notes.
import { z } from "zod";
import type { Tool } from "../../contract/tool.ts";
import { readingTools } from "./vendor-reads.ts";
import { writingTools } from "./vendor-writes.ts";

const current = [...readingTools, ...writingTools];

/** A name that the vendor has dropped, though it lives on in prompts and code. */
function formerly(name: string, now: string, reshape: (input: z.ZodObject) => z.ZodObject, fixed = {}): Tool {
  const tool = current.find((one) => one.name === now) as Tool;
  return {
    ...tool,
    name,
    description: `An older name for one use of ${now}.`,
    input: reshape(tool.input as z.ZodObject),
    call: (door, args, given) => tool.call(door, { ...args, ...fixed }, given),
  };
}

const toCreate = (input: z.ZodObject): z.ZodObject => input.omit({ id: true });
const toUpdate = (input: z.ZodObject): z.ZodObject => input.extend({ id: z.string() });

export const tools: readonly Tool[] = [
  ...current,
  formerly("create_issue", "save_issue", toCreate),
  formerly("update_issue", "save_issue", toUpdate),
  formerly("create_comment", "save_comment", toCreate),
  formerly("create_project", "save_project", toCreate),
  formerly("update_project", "save_project", toUpdate),
  formerly("create_issue_label", "save_issue_label", toCreate),
  formerly("list_my_issues", "list_issues", (input) => input.omit({ assignee: true }), { assignee: "me" }),
];
