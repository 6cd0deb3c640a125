// These functions match the tools that a trace calls to the tools of the fakes.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Tool } from "../../../fakes/contract/tool.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { checkArguments } from "../../../gateway/mcp/arguments.ts";
import { groupBy } from "../../../rules/checks/check.ts";
import type { Notes, ToolCall } from "../trace.ts";
import { detectFailure } from "./failure.ts";

export interface KnownTool {
  service: string;
  tool: Tool;
}

/** MCP hosts put the server's name in front of a tool's, as in `mcp__server__tool`. */
export function stripServerPrefix(call: ToolCall): ToolCall {
  const [, server = call.server, name = call.name] = /^mcp__(.+?)__(.+)$/.exec(call.name) ?? [];
  return { ...call, server, name };
}

async function findCandidates({ name, server = "" }: ToolCall, catalog: Catalog): Promise<KnownTool[]> {
  const candidates: KnownTool[] = [];
  for (const [service, fake] of catalog.fakes) {
    // A name such as create_issue could be any vendor's, unless its server says whose it is.
    if (!`${server} ${name}`.toLowerCase().includes(service) || !fake.hosts.length) continue;
    const loaders = [fake.tools, ...(fake.toolServer?.paths.values() ?? [])];
    const tools = (await Promise.all(loaders.map((load) => load?.() ?? []))).flat();
    candidates.push(...tools.filter((tool) => tool.name === name).map((tool) => ({ service, tool })));
  }
  return candidates;
}

/** A user's tool may have the name of a fake's tool but take other arguments. */
function acceptsCalls(tool: Tool, calls: readonly ToolCall[]): boolean {
  const isValid = ({ args }: ToolCall): boolean =>
    args === undefined || checkArguments(tool, fieldsIn(args)).problems.length === 0;
  return calls.some(isValid) && calls.every((call) => isValid(call) || detectFailure(call.outcome));
}

export async function matchKnownTools(
  calls: readonly ToolCall[],
  catalog: Catalog,
  notes: Notes,
): Promise<Map<string, KnownTool>> {
  const known = new Map<string, KnownTool>();
  for (const [first, ...others] of groupBy(calls, ({ name }) => name)) {
    const candidates = await findCandidates(first, catalog);
    const match = candidates.find(({ tool }) => acceptsCalls(tool, [first, ...others]));
    if (match) known.set(first.name, match);
    else if (candidates[0] && !first.requests)
      notes.add(
        `${first.name} has other arguments than the ${candidates[0].service} fake's, so it is not mapped to that`,
      );
  }
  return known;
}
