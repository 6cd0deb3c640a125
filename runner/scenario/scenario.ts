import { basename } from "node:path";
import { z } from "zod";
import type { Egress } from "../../gateway/egress/policy.ts";
import type { Setup } from "../../gateway/session/setup.ts";
import type { Assertion } from "../../rules/checks/check.ts";
import { spelling } from "../../rules/match/nearest.ts";
import { duration, oneOrMany } from "../../rules/match/schemas.ts";
import { signature } from "../../rules/match/values.ts";
import { Names } from "../../rules/names.ts";
import { subscribersFor } from "../agents/addresses.ts";
import { rehearseFirstTurn } from "../run/turns.ts";
import { AGENT_NAME, type AgentSpec, membersOf, overlayAgent, readAgent, readAgents } from "./agent.ts";
import { type Hook, readHook } from "./hook.ts";
import { fail, fieldOf, type Input, itemsOf, placed, readEach } from "./input.ts";
import { parse } from "./parse.ts";
import { type Presets, readPresets } from "./presets.ts";
import { readAssertions, readFaults } from "./rules.ts";
import { loadServices } from "./services.ts";
import { parseSetup, trialOf } from "./setup.ts";
import { readStep, type Turn } from "./turn.ts";
import { resolveUpstreams } from "./upstreams.ts";

export const hostGlob = z
  .string()
  .toLowerCase()
  .regex(
    /^([\w*.-]+(:\d+)?|[\da-f:]+)$/,
    "expected a host such as api.example.com or *.example.com, with no scheme or path",
  );

const settleFields = {
  quietMs: duration.optional(),
  timeoutMs: duration.optional(),
  until: z.unknown().optional(),
};

const ownFields = {
  name: z.string().min(1).optional(),
  description: z.string().optional(),
  tags: oneOrMany(z.string()).default([]),
  repeat: z.int().min(1).default(1),
  min_pass_rate: z.number().gt(0).max(1).default(1),
  max_effects: z.int().min(1).optional(),
  allow_agent_errors: z.boolean().optional(),
  allow_unsupported: z.boolean().optional(),
  allow_no_calls: z.boolean().optional(),
  egress: z.union([z.enum(["open"]), z.strictObject({ allow: oneOrMany(hostGlob) })]).default({ allow: [] }),
  settle: z.strictObject(settleFields).optional(),
};

const readLater = z.unknown().optional();
/** Beside the keys that a world is built from. */
export const scenarioFields = {
  $schema: z.string().optional(),
  ...ownFields,
  services: readLater,
  agent: readLater,
  agents: readLater,
  setup: readLater,
  teardown: readLater,
  turns: readLater,
  presets: readLater,
  assert: readLater,
};

export interface Settling {
  quietMs?: number;
  timeoutMs?: number;
  until?: Assertion;
}

/** A scenario with its config folded in and its paths absolute. */
export interface Scenario extends Setup, Omit<z.output<z.ZodObject<typeof ownFields>>, "settle" | "egress"> {
  name: string;
  egress: Egress;
  agent?: AgentSpec;
  /** In place of `agent`. */
  agents?: Record<string, AgentSpec>;
  setup?: Hook;
  teardown?: Hook;
  turns: Turn[];
  /** Idle until one is chosen in place of `faults`. */
  presets?: Presets;
  assert: Assertion[];
  settle?: Settling;
  source: { file: string; warnings: string[] };
}

export function readSettling(input: Input | undefined, names: Names, refuseScripts = false): Settling {
  const { until: _unread, ...times } = input ? parse(z.strictObject(settleFields), input) : {};
  const condition = fieldOf(input, "until");
  const [until] = readAssertions(condition && { ...condition, items: [condition] }, names, { refuseScripts });
  return { ...times, ...(until ? { until } : {}) };
}

/** The scenario's keys, and those of the config that it does not have. */
function withDefaults(input: Input, defaults: Input | undefined): Input {
  const inherited = [...(defaults?.fields ?? [])].filter(
    ([key]) => !fieldOf(input, key) && spelling(key) !== "name",
  );
  return { ...input, fields: new Map([...inherited, ...(input.fields ?? [])]) };
}

/** With each replica's own. A mistake in an agent is reported later, together with the others. */
function agentNames(written: string[], readCast: () => Pick<Scenario, "agent" | "agents">): string[] {
  try {
    const { agent, agents } = readCast();
    return written.flatMap((name) => membersOf(name, agents?.[name] ?? agent));
  } catch {
    return written;
  }
}

export async function readScenario(
  own: Input,
  from: Scenario["source"],
  defaults?: Input,
): Promise<Scenario> {
  if (!own.fields) fail(own, "expected a scenario: a map with keys such as seed, turns, faults and assert");
  const input = withDefaults(own, defaults);
  const read = parseSetup(input, scenarioFields, await loadServices(input));
  const { $schema: _schema, settle: _settle, ...keys } = read.keys;
  const source = { ...from, warnings: [...from.warnings, ...read.warnings] };
  const trial = trialOf(read);
  const { catalog } = trial;
  const turnInputs = itemsOf(fieldOf(input, "turns"), "turns");
  // A scenario's own `agent` beats the config's `agents`.
  const cast = fieldOf(fieldOf(own, "agent") ? own : input, "agents");
  const senders = keys.services && [...catalog.fakes].flatMap(([name, { events }]) => (events ? name : []));
  const readCast = (): Pick<Scenario, "agent" | "agents"> => {
    const [shared, particular] = [defaults, own].map((holder) => fieldOf(holder, "agent"));
    const agent = overlayAgent(
      shared && readAgent(shared, senders),
      particular && readAgent(particular, senders),
    );
    return cast ? { agents: readAgents(cast, agent, senders) } : { agent };
  };
  const agents = agentNames(cast?.fields ? [...cast.fields.keys()] : [AGENT_NAME], readCast);
  const turnCount = turnInputs.reduce(
    (sum, turn) => sum + (fieldOf(turn, "together")?.items?.length ?? 1),
    0,
  );
  const names = new Names(catalog, { turns: Math.max(1, turnCount), agents });
  const name = keys.name ?? basename(source.file).replace(/\.\w+$/, "");
  const scenario: Scenario = {
    ...keys,
    name,
    agent: undefined,
    agents: undefined,
    setup: undefined,
    teardown: undefined,
    turns: [],
    faults: [],
    presets: undefined,
    assert: [],
    source,
  };

  const sections: (() => Partial<Scenario>)[] = [
    readCast,
    () => ({ setup: readHook(fieldOf(input, "setup")), teardown: readHook(fieldOf(input, "teardown")) }),
    () => {
      const turns = readEach(turnInputs, (turn) =>
        readStep(turn, { catalog, seeded: Object.keys(keys.seed), agents }),
      );
      const [opening] = turns;
      if (opening && !opening.together)
        placed(turnInputs[0] as Input, () => rehearseFirstTurn(trial, opening));
      return { turns };
    },
    () => ({ faults: readFaults(fieldOf(input, "faults"), names) }),
    () => ({ presets: readPresets(own, defaults, names) }),
    () => {
      const [written = [], shared = []] = readEach([own, defaults], (holder) =>
        readAssertions(fieldOf(holder, "assert"), names),
      );
      // A scenario that faultgate wrote has the config's already.
      const known = written.map(signature);
      return { assert: [...written, ...shared.filter((one) => !known.includes(signature(one)))] };
    },
    () => (fieldOf(input, "settle") ? { settle: readSettling(fieldOf(input, "settle"), names) } : {}),
  ];
  return Object.assign(scenario, ...readEach(sections, (read) => read()));
}

export function setupIn(scenario: Scenario): Setup {
  const { seed, faults, backends, clock, idempotency, auth, services, upstreams, time_scale } = scenario;
  return {
    seed,
    faults,
    backends,
    clock,
    idempotency,
    auth,
    services,
    time_scale,
    upstreams: resolveUpstreams(upstreams),
  };
}

/** For a world that starts no agent. Those that are running already are sent their events. */
export function liveSetupIn(scenario: Scenario): Setup {
  const agents = Object.entries(scenario.agents ?? { [AGENT_NAME]: scenario.agent });
  const subscribers = agents.flatMap(([name, agent]) =>
    agent && !agent.start ? subscribersFor(name, name, agent) : [],
  );
  return { ...setupIn(scenario), subscribers: subscribers.length > 0 ? subscribers : undefined };
}
