import { gatewayVariableNames } from "../../gateway/launch/environment.ts";
import { type AgentSpec, hasMode } from "../scenario/agent.ts";
import { UsageError } from "../scenario/input.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { CommandDriver } from "./command.ts";
import type { Driver, Stage } from "./driver.ts";
import { expand } from "./environment.ts";
import { type AgentFunction, functionDriver } from "./function.ts";
import { ModuleDriver } from "./module.ts";
import { RUN_VARIABLES } from "./run-variables.ts";
import { UrlDriver } from "./url.ts";

export type Agent = AgentSpec & { function?: AgentFunction };

/** Refuses an agent that could not be started, so that this is known before any other has run. */
export function checkAgent(
  agent: Agent | undefined,
  { source: { file }, services = [] }: Scenario,
  sandbox = false,
): asserts agent is Agent {
  if (!agent?.function && !hasMode(agent)) {
    throw new UsageError(
      `${file}: no agent to run. Pass --agent "COMMAND", or add "agent" to the scenario or the config.`,
    );
  }
  if (sandbox && (agent?.function || agent?.url !== undefined)) {
    throw new UsageError(
      `${file}: only an agent that faultgate starts can be sandboxed: a command or a module`,
    );
  }
  const ours = {
    ...process.env,
    ...Object.fromEntries([...gatewayVariableNames(services), ...RUN_VARIABLES].map((name) => [name, ""])),
  };
  try {
    for (const value of Object.values(agent?.env ?? {})) expand(value, ours);
    const url = agent?.url === undefined ? undefined : expand(agent.url, process.env);
    if (url !== undefined && !(/^https?:/.test(url) && URL.canParse(url)))
      throw new UsageError(`the agent's url is not a URL: ${agent?.url}`);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${file}: ${error.message}`) : error;
  }
}

export async function openDriver(agent: Agent, stage: Stage): Promise<Driver> {
  if (agent.function) return functionDriver(agent.function, await stage.seat(), stage.timeoutMs);
  if (agent.command !== undefined) return new CommandDriver(agent.command, agent.cwd, stage);
  if (agent.module !== undefined) return new ModuleDriver(agent.module, agent.cwd, await stage.seat(), stage);
  const protocol = agent.protocol === "ag-ui" ? new (await import("./ag-ui.ts")).AgUi() : undefined;
  return UrlDriver.open(expand(agent.url ?? "", process.env), stage, protocol);
}
