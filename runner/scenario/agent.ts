import { z } from "zod";
import { duration } from "../../rules/match/schemas.ts";
import { fail, failAtKey, fieldOf, type Input, locate, readEach } from "./input.ts";
import { parse } from "./parse.ts";
import { existingPath } from "./rules.ts";

/** The name of a scenario's agent when it has only `agent`. */
export const AGENT_NAME = "agent";
export const AGENT_NAME_SHAPE = /^\w[\w.-]*$/;

const MODES = ["command", "url", "module"] as const;

const agentSchema = z.strictObject({
  command: z.string().min(1).optional(),
  url: z
    .string()
    .regex(/^(https?:\/\/.|\$\{)/, "expected an http:// or https:// URL")
    .optional(),
  protocol: z.enum(["json", "ag-ui"]).optional(),
  module: z.string().optional(),
  timeoutMs: duration.optional(),
  env: z.record(z.string(), z.string()).optional(),
  cwd: z.string().optional(),
});

/** How to reach an agent. `${VAR}` in `env` and `url` stays as written until a run starts. */
export type AgentSpec = z.output<typeof agentSchema>;

export function hasMode(agent: AgentSpec | undefined): agent is AgentSpec {
  return MODES.some((mode) => agent?.[mode] !== undefined);
}

/** A string is a URL or a command. Paths become absolute, starting from the file that holds them. */
export function readAgent(input: Input): AgentSpec {
  if (!input.fields) {
    const mode = /^https?:\/\//.test(String(input.value)) ? "url" : "command";
    return readAgent({ ...input, fields: new Map([[mode, input]]) });
  }
  const agent = parse(agentSchema, input);
  const [mode, another] = MODES.filter((one) => fieldOf(input, one));
  if (another)
    fail(input, `an agent has one of ${MODES.join(", ")}, but this has "${mode}" and "${another}"`);
  if (agent.protocol && mode && mode !== "url")
    failAtKey(locate(input, ["protocol"]), `"protocol" is for an agent with a url, but this has a ${mode}`);
  if (agent.module !== undefined) agent.module = existingPath(locate(input, ["module"]), agent.module);
  if (mode || agent.cwd !== undefined) agent.cwd = existingPath(locate(input, ["cwd"]), agent.cwd ?? ".");
  return agent;
}

/** `over` wins. If it says how to reach the agent, only `under`'s timeout, `env` and a URL's protocol remain. */
export function overlayAgent(
  under: AgentSpec | undefined,
  over: AgentSpec | undefined,
): AgentSpec | undefined {
  if (!under || !over) return over ?? under;
  const kept = hasMode(over)
    ? { timeoutMs: under.timeoutMs, ...(over.url && under.protocol && { protocol: under.protocol }) }
    : under;
  return { ...kept, ...over, ...(under.env ? { env: { ...under.env, ...over.env } } : {}) };
}

/** Each named agent starts from `shared`, so agents that differ only in `env` need only that. */
export function readAgents(input: Input, shared: AgentSpec | undefined): Record<string, AgentSpec> {
  if (!input.fields?.size) fail(input, "expected a map from each agent's name to how it is reached");
  const agents = readEach(input.fields, ([name, agent]) => {
    if (!AGENT_NAME_SHAPE.test(name)) failAtKey(agent, "an agent's name is letters, digits, dots, _ and -");
    return [name, overlayAgent(shared, agent.value === null ? {} : readAgent(agent))];
  });
  return Object.fromEntries(agents);
}
