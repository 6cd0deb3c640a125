import nativePaths from "node:path";
import type { Assertion } from "../../rules/checks/check.ts";
import type { AgentSpec } from "./agent.ts";
import type { Scenario } from "./scenario.ts";

/**
 * The way from `dir` to `path`, with slashes on every platform. If they share no folder it is the whole path:
 * nothing leads from one drive to another, and on macOS /tmp and /var are links, so a count of `..` would hold
 * for only one of the folder's names.
 */
export function pathFrom(dir: string, path: string, paths = nativePaths): string {
  const { root } = paths.parse(path);
  const way = paths.relative(dir, path);
  const viaRoot = paths.join(paths.relative(dir, root), paths.relative(root, path));
  return (way === viaRoot ? path : way).replaceAll(paths.sep, "/") || ".";
}

/** A scenario as a file in `dir`. Its paths start from there, so it still loads when the project is moved. */
export function asSavedIn(dir: string, { source: _source, ...scenario }: Scenario): object {
  const fromDir = (path: string | undefined): string | undefined => path && pathFrom(dir, path);
  const moved = (assertion: Assertion): Assertion => ({
    ...assertion,
    script: fromDir(assertion.script as string | undefined),
    any_of: (assertion.any_of as Assertion[] | undefined)?.map(moved),
  });
  const placed = (spec: AgentSpec): AgentSpec => ({
    ...spec,
    cwd: fromDir(spec.cwd),
    module: fromDir(spec.module),
  });
  const { agent, agents, assert, settle, services, setup, teardown } = scenario;
  return {
    ...scenario,
    services: services && [...new Set(services.flatMap(({ module }) => fromDir(module) ?? []))],
    setup: setup && { ...setup, cwd: fromDir(setup.cwd) },
    teardown: teardown && { ...teardown, cwd: fromDir(teardown.cwd) },
    agent: agent && placed(agent),
    agents: agents && Object.fromEntries(Object.entries(agents).map(([name, spec]) => [name, placed(spec)])),
    assert: assert.map(moved),
    settle: settle && { ...settle, until: settle.until && moved(settle.until) },
  };
}
