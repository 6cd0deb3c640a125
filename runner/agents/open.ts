import { gatewayVariableNames } from "../launch/environment.ts";
import { RUN_VARIABLES } from "../resources/state-folder.ts";
import { type AgentSpec, hasMode, logPatternIn } from "../scenario/agent.ts";
import { UsageError } from "../scenario/input.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { addressOf, subscribersFor } from "./addresses.ts";
import { CommandDriver } from "./command.ts";
import { type Driver, type DriverContext, SERVICE_QUIET_MS } from "./driver.ts";
import { expand } from "./environment.ts";
import { type AgentFunction, functionDriver } from "./function.ts";
import { ModuleDriver } from "./module.ts";
import { freePort } from "./readiness.ts";
import { ServiceDriver } from "./service.ts";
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
  if (sandbox && (agent?.function || (agent?.url ?? agent?.webhooks) !== undefined)) {
    throw new UsageError(
      `${file}: only an agent that faultgate starts can be sandboxed: a command, a module, or a service that needs no url or webhooks`,
    );
  }
  const port = agent?.start === undefined ? undefined : 1;
  const names = [...gatewayVariableNames(services), ...RUN_VARIABLES, ...(port ? ["PORT"] : [])];
  const ours = { ...process.env, ...Object.fromEntries(names.map((name) => [name, ""])) };
  try {
    for (const value of Object.values(agent?.env ?? {})) expand(value, ours);
    if (agent?.url !== undefined) addressOf(agent.url, port);
    if (agent?.ready !== undefined && !logPatternIn(agent.ready)) addressOf(agent.ready, port);
    subscribersFor("", "", agent ?? {}, port);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${file}: ${error.message}`) : error;
  }
}

async function urlDriver(
  { url = "", protocol }: Agent,
  stage: DriverContext,
  port?: number,
): Promise<Driver> {
  const spoken = protocol === "ag-ui" ? new (await import("./ag-ui.ts")).AgUi() : undefined;
  return UrlDriver.open(addressOf(url, port), stage, spoken);
}

export async function openDriver(agent: Agent, stage: DriverContext): Promise<Driver> {
  if (agent.function) return functionDriver(agent.function, await stage.seat(), stage.timeoutMs);
  if (agent.command !== undefined) return new CommandDriver(agent.command, agent.cwd, stage);
  if (agent.module !== undefined) return new ModuleDriver(agent.module, agent.cwd, await stage.seat(), stage);
  if (agent.start !== undefined) {
    const port = await freePort();
    return ServiceDriver.open(
      agent,
      stage,
      port,
      agent.url === undefined ? undefined : await urlDriver(agent, stage, port),
    );
  }
  if (agent.url !== undefined) return urlDriver(agent, stage);
  await stage.subscribe(agent);
  return { quietMs: SERVICE_QUIET_MS, stop: async () => {} };
}
