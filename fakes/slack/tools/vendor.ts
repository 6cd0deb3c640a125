// The tools of mcp.slack.com. Slack publishes their names; the rest is from third parties' captures and notes.
import type { Tool } from "../../contract/tool.ts";
import { readingTools } from "./vendor-reads.ts";
import { searchingTools } from "./vendor-search.ts";
import { writingTools } from "./vendor-writes.ts";

export const tools: readonly Tool[] = [...writingTools, ...readingTools, ...searchingTools];
