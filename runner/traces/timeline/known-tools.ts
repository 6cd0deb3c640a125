// Which of a trace's tools are the fakes' own.
import type { Catalog } from "../../../fakes/catalog.ts";
import type { Tool } from "../../../fakes/contract/tool.ts";
import { fieldsIn } from "../../../fakes/shared/request-fields.ts";
import { checkArguments } from "../../../gateway/mcp/arguments.ts";
import { groupBy } from "../../../rules/checks/check.ts";
import { failureOf } from "./failure.ts";
import type { Notes, ToolCall } from "../trace.ts";

export interface KnownTool {
  service: string;
  tool: Tool;
}

/** Hosts put the server's name in front of a tool's. */
export function withPlainName(call: ToolCall): ToolCall {
  const [, server = call.server, name = call.name] = /^mcp__(.+?)__(.+)$/.exec(call.name) ?? [];
  return { ...call, server, name };
}

async function candidatesFor({ name, server = "" }: ToolCall, catalog: Catalog): Promise<KnownTool[]> {
  const candidates: KnownTool[] = [];
  for (const [service, fake] of catalog.fakes) {
    // A name such as create_issue could be any vendor's, unless its server says whose it is.
    if (!`${server} ${name}`.toLowerCase().includes(service) || !fake.hosts.length) continue;
    const menus = [fake.tools, ...(fake.toolServer?.paths.values() ?? [])];
    const tools = (await Promise.all(menus.map((menu) => menu?.() ?? []))).flat();
    candidates.push(...tools.filter((tool) => tool.name === name).map((tool) => ({ service, tool })));
  }
  return candidates;
}

/** A user's tool may have one of our names and other arguments. */
function fits(tool: Tool, calls: readonly ToolCall[]): boolean {
  const isTaken = ({ args }: ToolCall): boolean =>
    args === undefined || checkArguments(tool, fieldsIn(args)).problems.length === 0;
  return calls.some(isTaken) && calls.every((call) => isTaken(call) || failureOf(call.ending));
}

export async function knownTools(
  calls: readonly ToolCall[],
  catalog: Catalog,
  notes: Notes,
): Promise<Map<string, KnownTool>> {
  const known = new Map<string, KnownTool>();
  for (const [first, ...others] of groupBy(calls, ({ name }) => name)) {
    if (!first) continue;
    const candidates = await candidatesFor(first, catalog);
    const fitting = candidates.find(({ tool }) => fits(tool, [first, ...others]));
    if (fitting) known.set(first.name, fitting);
    else if (candidates[0] && !first.requests)
      notes.add(
        `${first.name} has other arguments than the ${candidates[0].service} fake's, so it is not mapped to that`,
      );
  }
  return known;
}
