// One run: a fresh world and gateway, the turns, and the verdict.
import { setTimeout as sleep } from "node:timers/promises";
import type { Authority } from "../certs/authority.ts";
import { baseUrls, type Variables } from "../gateway/launch/environment.ts";
import { ProxySite } from "../gateway/proxy.ts";
import { World } from "../gateway/world.ts";
import { SpecError } from "../rules/match/spec-error.ts";
import type { Caller, Prompt } from "../world/entry.ts";
import {
  DEFAULT_TIMEOUT_MS,
  type Driver,
  MAX_OUTPUT_BYTES,
  type Response,
  type Stage,
} from "./agents/driver.ts";
import { agentEnvironment } from "./agents/environment.ts";
import { type Agent, openDriver } from "./agents/open.ts";
import { runVariables } from "./agents/run-variables.ts";
import { type Shelf, saveRun } from "./run-folder.ts";
import { AGENT_NAME, type Scenario, setupIn } from "./scenario/scenario.ts";
import type { Turn } from "./scenario/turn.ts";
import { settle } from "./settle.ts";
import { type Played, playTurn, type TurnPayload } from "./turns.ts";
import { type Judgement, judge } from "./verdict.ts";

export interface RunResult extends Judgement {
  seed: string;
  /** Where its journal, scenario and receipt are saved. */
  dir: string;
  durationMs: number;
}

export interface RunSettings {
  authority: Authority;
  shelf: Shelf;
  seed?: string;
  /** One fixed port for everything, for an agent that is already running. */
  port?: number;
}

/** With no turns, the agent is started once. */
const ONLY_TURN: Turn = { via: "none" };

class Run {
  log = "";
  private readonly history: TurnPayload["history"] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly site: ProxySite,
  ) {}

  async stage(agent: Agent, variables: Variables, port: number | undefined): Promise<Stage> {
    const { site } = this;
    const open = (caller?: Caller): Promise<string> =>
      site.listen({ port, caller: { agent: AGENT_NAME, ...caller } });
    const fixed = port === undefined ? undefined : await open();
    return {
      timeoutMs: agent.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      async seat(caller) {
        const url = fixed ?? (await open(caller));
        return { urls: baseUrls(url), env: await agentEnvironment(site, url, variables, agent.env) };
      },
      log: (text) => {
        if (this.log.length < MAX_OUTPUT_BYTES) this.log += text;
      },
      warn: (message) => site.notice("warning", message),
    };
  }

  async playAll(driver: Driver): Promise<void> {
    const { scenario, site } = this;
    for (const [index, turn] of (scenario.turns.length > 0 ? scenario.turns : [ONLY_TURN]).entries()) {
      if (turn.delayMs) await sleep(turn.delayMs);
      const played = await playTurn(site.world, turn).catch(async (error: unknown) => {
        if (!(error instanceof SpecError)) throw error;
        await site.notice("incomplete", `turn ${index + 1} could not be played: ${error.message}`);
      });
      if (!played) return;
      const responses = played.prompt ? await this.deliverAll(driver, played, played.prompt) : [];
      const stopped = !scenario.allow_agent_errors && responses.some(({ error }) => error !== undefined);
      // An agent that has failed will not make `until` come true.
      const restless = await settle(site, {
        quietMs: driver.quietMs,
        ...scenario.settle,
        ...(stopped ? { until: undefined } : {}),
      });
      if (restless) await site.notice("failure", `in turn ${played.turn}, ${restless}`);
      if (stopped || restless) return;
    }
  }

  private async deliverAll(
    driver: Driver,
    played: Played,
    { via, text, event }: Prompt,
  ): Promise<Response[]> {
    const { turn, deliveryId, copies, concurrent } = played;
    const history = [...this.history];
    const deliver = async (delivery: number): Promise<Response> => {
      const started = Date.now();
      const response = await driver.deliver({
        scenario: this.scenario.name,
        turn,
        delivery,
        deliveryId,
        via,
        text,
        event,
        history,
      });
      const outcome = { deliveryId, ...response, durationMs: Date.now() - started };
      await this.site.world.journal.transact("agent", (tx) =>
        tx.record({ type: "delivery", agent: AGENT_NAME, turn, delivery, outcome }),
      );
      return response;
    };
    const deliveries: Promise<Response>[] = [];
    for (let delivery = 1; delivery <= copies; delivery++) {
      if (!concurrent) await deliveries.at(-1);
      deliveries.push(deliver(delivery));
    }
    const responses = await Promise.all(deliveries);
    this.history.push({ turn, text, output: responses.flatMap(({ output }) => output || []).join("\n") });
    return responses;
  }
}

export async function runOnce(scenario: Scenario, agent: Agent, settings: RunSettings): Promise<RunResult> {
  const started = Date.now();
  const world = World.embedded(setupIn(scenario), settings.seed);
  const seed = world.journal.seed.chanceSeed;
  const site = new ProxySite(world, settings.authority, scenario.egress);
  const run = new Run(scenario, site);
  const { variables, release } = runVariables(seed, AGENT_NAME);
  let driver: Driver | undefined;
  try {
    driver = await openDriver(agent, await run.stage(agent, variables, settings.port));
    await run.playAll(driver);
  } finally {
    await driver?.stop();
    await site.stop();
    release();
  }

  const { entries } = world.journal;
  const judgement = await judge(entries, scenario);
  judgement.warnings.unshift(...scenario.source.warnings);
  const { function: _inProcess, ...spec } = agent;
  const dir = saveRun(settings.shelf, {
    scenario: { ...scenario, agent: spec },
    entries,
    judgement,
    log: run.log,
  });
  return { ...judgement, seed, dir, durationMs: Date.now() - started };
}
