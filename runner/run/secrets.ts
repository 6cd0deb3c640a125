// The credentials that a scenario hands to its agents, so that they can be masked wherever they turn up.
import { learnFromUrls, learnFromVariables } from "../../world/redaction/known-secrets.ts";
import { maskTexts } from "../../world/redaction/masking.ts";
import { expand } from "../agents/environment.ts";
import type { AgentSpec } from "../scenario/agent.ts";
import { UsageError } from "../scenario/input.ts";
import type { Scenario } from "../scenario/scenario.ts";

/** The keys of a scenario that say how processes are started and reached. */
export type Launching = Pick<Scenario, "agent" | "agents" | "setup" | "teardown">;

/** `API_KEY=… command` and `command --api-key …`. */
const ASSIGNMENT = /(?:^|\s)(?:(\w+)=|--([\w-]+)[= ])(?=(?:"([^"]*)"|'([^']*)'|([^\s"']+)))/g;

/** A value that uses one of the gateway's own variables holds a dummy, and those are not set yet. */
function expanded(text: string): string {
  try {
    return expand(text, process.env);
  } catch (error) {
    if (error instanceof UsageError) return text;
    throw error;
  }
}

function learnFromCommand(command = ""): void {
  learnFromUrls(command);
  for (const [, variable, flag = "", ...values] of command.matchAll(ASSIGNMENT)) {
    const value = values.find(Boolean);
    if (!/^[$-]/.test(value ?? "")) learnFromVariables({ [variable ?? flag.replaceAll("-", "_")]: value });
  }
}

function learnFromAgent({ env = {}, command, start, url, ready, webhooks = {} }: AgentSpec): void {
  for (const [name, value] of Object.entries(env)) {
    const fallback = /^\$\{\w+:-([^}]*)\}$/.exec(value)?.[1];
    for (const one of [expanded(value), fallback]) learnFromVariables({ [name]: one });
  }
  learnFromCommand(command ?? start);
  for (const address of [url, ready, ...Object.values(webhooks)]) learnFromUrls(expanded(address ?? ""));
}

export function learnSecretsOf({ agent, agents = {}, setup, teardown }: Launching, redis = ""): void {
  learnFromVariables(process.env);
  learnFromUrls(redis);
  for (const spec of [agent ?? {}, ...Object.values(agents)]) learnFromAgent(spec);
  for (const hook of [setup, teardown]) learnFromCommand(hook?.command);
}

export function launchingIn({ agent, agents, setup, teardown }: Launching): Launching {
  return { agent, agents, setup, teardown };
}

export function withSecretsMasked(scenario: Scenario): Scenario {
  return { ...scenario, ...maskTexts(launchingIn(scenario)) };
}
