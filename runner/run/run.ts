// One run: a fresh world and gateway, the turns, and the verdict.

import type { Authority } from "../../certs/authority.ts";
import { GatewayServer } from "../../gateway/server.ts";
import { privateWorld } from "../../gateway/session/shared-world.ts";
import { World } from "../../gateway/session/world.ts";
import { maskText } from "../../world/redaction/known-secrets.ts";
import type { Agent } from "../agents/open.ts";
import { AgentPool, type PoolSettings } from "../agents/pool.ts";
import { type RunDirectory, saveRun } from "../evidence/run-folder.ts";
import { type Ran, runHook } from "../resources/hooks.ts";
import { AGENT_NAME, isService } from "../scenario/agent.ts";
import { type Scenario, setupIn } from "../scenario/scenario.ts";
import { type Judgement, judge } from "../verdict/judge.ts";
import { USUAL_MAX_EFFECTS, watchForLoop } from "./loop-guard.ts";
import { learnSecretsOf, withSecretsMasked } from "./secrets.ts";
import { TurnPlayer } from "./turn-player.ts";

export interface RunResult extends Judgement {
  seed: string;
  /** Where its journal, scenario and receipt are saved. */
  dir: string;
  durationMs: number;
}

export interface RunSettings extends PoolSettings {
  authority: Authority;
  shelf: RunDirectory;
  seed?: string;
  redis?: string;
}

/** `usable` is false if Redis was away, and the world only stands in to record that. */
async function openWorld(
  scenario: Scenario,
  { redis, seed }: RunSettings,
): Promise<{ world: World; usable: boolean }> {
  const setup = setupIn(scenario);
  try {
    const world =
      redis === undefined
        ? World.embedded(setup, seed)
        : await privateWorld(redis, { setup, chanceSeed: seed });
    return { world, usable: true };
  } catch (error) {
    const world = World.embedded(setup, seed);
    world.noteOutage(error);
    return { world, usable: false };
  }
}

/** Plays the turns, and stops the agents if they run away. */
async function playOut(
  site: GatewayServer,
  cast: AgentPool,
  scenario: Scenario,
  agents: Record<string, Agent>,
): Promise<void> {
  const most =
    scenario.max_effects ??
    (Object.values(agents).some(isService) ? USUAL_MAX_EFFECTS : Number.POSITIVE_INFINITY);
  let stopping: Promise<unknown> | undefined;
  const unwatch = watchForLoop(site.world, most, (message) => {
    stopping = Promise.all([cast.end(), site.notice("failure", message)]);
  });
  try {
    await cast.open(agents);
    await new TurnPlayer(scenario, site, cast).play();
  } catch (error) {
    site.world.noteOutage(error);
  } finally {
    unwatch();
    await stopping;
    await cast.stop();
  }
}

/** Gives what the agents logged. */
async function perform(
  world: World,
  scenario: Scenario,
  agents: Record<string, Agent>,
  settings: RunSettings,
): Promise<string> {
  const site = new GatewayServer(world, settings.authority, scenario.egress);
  const cast = new AgentPool(site, settings);
  const ran: Ran[] = [];
  const succeeds = async (name: "setup" | "teardown"): Promise<boolean> => {
    const hook = scenario[name];
    const result = hook && (await runHook(name, hook, cast.run.variables));
    if (result) ran.push(result);
    if (result?.error) await world.notice("incomplete", result.error);
    return !result?.error;
  };
  try {
    if (await succeeds("setup")) await playOut(site, cast, scenario, agents);
  } finally {
    await site.stop();
    await succeeds("teardown");
    await Promise.all(ran.map(({ tree }) => tree.stop()));
    for (const { tree } of ran) for (const stream of tree.root.stdio) stream?.destroy();
    cast.run.release();
  }
  return maskText(cast.log);
}

export async function runOnce(
  scenario: Scenario,
  agents: Record<string, Agent>,
  settings: RunSettings,
): Promise<RunResult> {
  const started = Date.now();
  const asRun = { ...scenario, ...(scenario.agents ? { agents } : { agent: agents[AGENT_NAME] }) };
  learnSecretsOf(asRun, settings.redis);
  const { world, usable } = await openWorld(scenario, settings);
  try {
    const log = usable ? await perform(world, scenario, agents, settings) : "";
    const entries = await world.history();
    const judgement = await judge(entries, scenario);
    judgement.warnings.unshift(...scenario.source.warnings);
    const dir = saveRun(settings.shelf, { scenario: withSecretsMasked(asRun), entries, judgement, log });
    return { ...judgement, seed: world.journal.seed.chanceSeed, dir, durationMs: Date.now() - started };
  } finally {
    await world.close();
  }
}
