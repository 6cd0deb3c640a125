// One run has a fresh world and gateway, plays the turns, and ends in a verdict.
import { randomUUID } from "node:crypto";
import { GatewayServer } from "../../gateway/server.ts";
import { privateWorld } from "../../gateway/session/shared-world.ts";
import { World } from "../../gateway/session/world.ts";
import type { Agent } from "../agents/open.ts";
import { AgentPool, type PoolSettings } from "../agents/pool.ts";
import { type RunDirectory, saveRun } from "../evidence/run-folder.ts";
import type { Variables } from "../launch/environment.ts";
import { hooks } from "../resources/hooks.ts";
import { withResources } from "../resources/resource.ts";
import { stateFolder } from "../resources/state-folder.ts";
import { type Scenario, setupOf } from "../scenario/scenario.ts";
import { AGENT_NAME, isService } from "../scenario/sections/agent.ts";
import { type Judgement, judge } from "../verdict/judge.ts";
import { DEFAULT_MAX_EFFECTS, watchForLoop } from "./loop-guard.ts";
import { launchKeysOf, secretsOf } from "./secrets.ts";
import { TurnPlayer } from "./turn-player.ts";

export interface RunResult extends Judgement {
  seed: string;
  /** Where its journal, scenario and receipt are saved. */
  dir: string;
  durationMs: number;
}

export interface RunSettings extends PoolSettings {
  directory: RunDirectory;
  seed?: string;
  redis?: string;
}

/** `usable` is false if Redis was away. The world is then an embedded one, which only records that. */
async function openWorld(
  scenario: Scenario,
  { redis, seed }: RunSettings,
): Promise<{ world: World; usable: boolean }> {
  const setup = setupOf(scenario);
  const options = { chanceSeed: seed, secrets: secretsOf(scenario, redis) };
  try {
    const world =
      redis === undefined ? World.embedded(setup, options) : await privateWorld(redis, { setup, ...options });
    return { world, usable: true };
  } catch (error) {
    const world = World.embedded(setup, options);
    world.noteOutage(error);
    return { world, usable: false };
  }
}

/** Plays the turns, stops the agents if they loop, and gives what they logged. */
async function runAgents(
  world: World,
  scenario: Scenario,
  agents: Record<string, Agent>,
  settings: RunSettings,
  variables: Variables,
): Promise<string> {
  const { egress } = scenario;
  const gateway: GatewayServer = new GatewayServer(world, {
    authority: settings.authority,
    egress,
    crash: (caller, signal) => pool.crash(caller, signal),
  });
  const { session } = gateway;
  const pool = new AgentPool(gateway, { ...settings, egress, variables });
  const maxEffects =
    scenario.max_effects ??
    (Object.values(agents).some(isService) ? DEFAULT_MAX_EFFECTS : Number.POSITIVE_INFINITY);
  let stopping: Promise<unknown> | undefined;
  const unwatch = watchForLoop(world, maxEffects, (message, cites) => {
    stopping = Promise.all([pool.abort(), session.notice("failure", message, {}, cites)]);
  });
  try {
    await pool.open(agents);
    await new TurnPlayer(scenario, session, pool).play();
  } catch (error) {
    world.noteOutage(error);
  } finally {
    unwatch();
    await stopping;
    await pool.stop().finally(() => gateway.stop());
  }
  return world.redactor.maskKnown(pool.log);
}

export async function runOnce(
  scenario: Scenario,
  agents: Record<string, Agent>,
  settings: RunSettings,
): Promise<RunResult> {
  const started = performance.now();
  const asRun = { ...scenario, ...(scenario.agents ? { agents } : { agent: agents[AGENT_NAME] }) };
  const { world, usable } = await openWorld(asRun, settings);
  const seed = world.journal.seed.chanceSeed;
  try {
    let log = "";
    const context = {
      env: { FAULTGATE_SEED: seed, FAULTGATE_RUN_ID: randomUUID() },
      fail: (message: string) => world.notice("incomplete", message),
    };
    if (usable) {
      await withResources([stateFolder, hooks(scenario)], context, async (variables) => {
        log = await runAgents(world, scenario, agents, settings, variables);
      });
    }
    const entries = await world.history();
    const judgement = await judge(entries, scenario, world);
    judgement.warnings.unshift(...scenario.source.warnings);
    const masked = { ...asRun, ...world.redactor.maskKnown(launchKeysOf(asRun)) };
    const dir = saveRun(settings.directory, {
      scenario: masked,
      entries,
      catalog: world.catalog,
      judgement,
      log,
    });
    return { ...judgement, seed, dir, durationMs: Math.round(performance.now() - started) };
  } finally {
    await world.close();
  }
}
