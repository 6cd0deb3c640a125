import { setTimeout as sleep } from "node:timers/promises";
import type { Site } from "../gateway/connection.ts";
import { SpecError } from "../rules/match/spec-error.ts";
import type { Prompt } from "../world/entry.ts";
import type { Cast } from "./agents/cast.ts";
import type { Response } from "./agents/driver.ts";
import type { Scenario } from "./scenario/scenario.ts";
import type { Turn } from "./scenario/turn.ts";
import { settle } from "./settle.ts";
import { type Played, playTurn, type TurnPayload } from "./turns.ts";

/** With no turns, each agent is started once. */
const ONLY_TURN: Turn = { via: "none" };

/** Like `Promise.all`, but nothing is still running when it throws. */
async function allOf<Result>(work: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** A scenario's turns, played into a world and delivered to its agents. */
export class Performance {
  private readonly histories = new Map<string, TurnPayload["history"]>();

  constructor(
    private readonly scenario: Scenario,
    private readonly site: Site,
    private readonly cast: Cast,
  ) {}

  async play(): Promise<void> {
    const { scenario, site } = this;
    let number = 0;
    for (const step of scenario.turns.length > 0 ? scenario.turns : [ONLY_TURN]) {
      if (step.together && step.delayMs) await sleep(step.delayMs);
      const mayGoOn = await allOf((step.together ?? [step]).map((turn) => this.playOne(turn, ++number)));
      const stopped = mayGoOn.includes(false);
      // An agent that has failed will not make `until` come true.
      const settling = {
        quietMs: this.cast.quietMs,
        ...scenario.settle,
        ...(stopped ? { until: undefined } : {}),
      };
      const restless = await settle(site, settling);
      if (restless) await site.notice("failure", `in turn ${number}, ${restless}`);
      if (stopped || restless) return;
    }
  }

  /** Says whether the run may go on. */
  private async playOne(turn: Turn, number: number): Promise<boolean> {
    if (turn.delayMs) await sleep(turn.delayMs);
    const played = await playTurn(this.site.world, turn, number).catch(async (error: unknown) => {
      if (!(error instanceof SpecError)) throw error;
      await this.site.notice("incomplete", `turn ${number} could not be played: ${error.message}`);
    });
    if (!played) return false;
    const { prompt } = played;
    const agents = turn.to ?? this.cast.names;
    const responses = prompt
      ? await allOf(agents.map((agent) => this.deliverCopies(agent, played, prompt)))
      : [];
    return this.scenario.allow_agent_errors || responses.flat().every(({ error }) => error === undefined);
  }

  private async deliverCopies(
    agent: string,
    played: Played,
    { via, text, event }: Prompt,
  ): Promise<Response[]> {
    const { turn, deliveryId, copies, concurrent, resume } = played;
    const history = this.histories.get(agent) ?? [];
    const deliver = async (delivery: number): Promise<Response> => {
      const started = Date.now();
      const payload = { scenario: this.scenario.name, turn, delivery, deliveryId, via, text, event, history };
      const response = await this.cast.deliver(
        agent,
        resume === undefined ? payload : { ...payload, resume },
      );
      const outcome = { deliveryId, ...response, durationMs: Date.now() - started };
      await this.site.world.journal.transact("agent", (tx) =>
        tx.record({ type: "delivery", agent, turn, delivery, outcome }),
      );
      return response;
    };
    const deliveries: Promise<Response>[] = [];
    for (let delivery = 1; delivery <= copies; delivery++) {
      if (!concurrent) await deliveries.at(-1);
      deliveries.push(deliver(delivery));
    }
    const responses = await allOf(deliveries);
    const output = responses.flatMap((response) => response.output || []).join("\n");
    this.histories.set(agent, [...(this.histories.get(agent) ?? []), { turn, text, output }]);
    return responses;
  }
}
