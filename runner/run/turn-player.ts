import type { Session } from "../../gateway/session/session.ts";
import { SpecError } from "../../rules/match/spec-error.ts";
import type { Prompt } from "../../world/journal/entry.ts";
import { subscribers } from "../../world/outbox.ts";
import { allOf } from "../agents/driver.ts";
import type { AgentPool } from "../agents/pool.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { Turn } from "../scenario/sections/turn.ts";
import { finalQuietPeriod, quietPeriod } from "./quiet-period.ts";
import { settle } from "./settle.ts";
import { type Played, playTurn, type TurnPayload } from "./turns.ts";

/** With no turns, each agent is started once. */
const ONLY_TURN: Turn = { via: "none" };
/** Without a limit, a `crash` fault with `times: always` would restart an agent for ever. */
const MAX_RESTARTS = 5;
/** How far off a retry may be and still be waited for, once the run has failed anyway. */
const NEAR_MS = 5000;

/** Plays a scenario's turns into a world, and delivers them to its agents. */
export class TurnPlayer {
  private readonly histories = new Map<string, TurnPayload["history"]>();
  /** Deliveries that later turns may overtake. */
  private readonly delayed: Promise<unknown>[] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly session: Session,
    private readonly pool: AgentPool,
  ) {}

  async play(): Promise<void> {
    const { scenario, session, pool } = this;
    const steps = scenario.turns.length > 0 ? scenario.turns : [ONLY_TURN];
    let number = 0;
    for (const [index, step] of steps.entries()) {
      if (pool.ended.aborted) break;
      if (step.together && step.delayMs) await this.session.world.clock.sleep(step.delayMs);
      const from = session.world.journal.seq;
      const played = await allOf((step.together ?? [step]).map((turn) => this.playOne(turn, ++number)));
      const isUnplayed = played.includes(undefined);
      if (!isUnplayed && index < steps.length - 1 && played.some((one) => one?.delayMs)) continue;
      await allOf(this.delayed.splice(0));
      const unsettled = await this.settle(from, isUnplayed, index === steps.length - 1);
      if (!pool.ended.aborted && played.some((one) => one?.prompt))
        await this.noteIfUndelivered(from, number);
      if (unsettled) await session.notice("failure", `in turn ${number}, ${unsettled}`);
      if (isUnplayed || unsettled || this.hasFailed()) break;
    }
    await allOf(this.delayed);
  }

  private hasFailed(): boolean {
    if (this.scenario.allow_agent_errors) return false;
    return this.session.world.journal.entries.some(
      (entry) => entry.type === "delivery" && entry.outcome.error !== undefined,
    );
  }

  /** A service that polls needs no webhook, but one that neither was sent the turn nor called cannot know of it. */
  private async noteIfUndelivered(from: number, turn: number): Promise<void> {
    const { journal } = this.session.world;
    if (!this.pool.hasService || journal.tables.count(subscribers) > 0) return;
    if (journal.between(from).some(({ type }) => type === "delivery" || type === "request")) return;
    const message = `turn ${turn} reached no agent: the service has no "webhooks" or "url", opened no socket and made no call`;
    await this.session.notice("incomplete", message);
  }

  private quietSince(from: number, isLast: boolean): number {
    const { journal, catalog } = this.session.world;
    const final = isLast && !this.hasFailed() ? finalQuietPeriod(journal.entries, catalog) : 0;
    return Math.max(quietPeriod(journal.between(from), catalog), final);
  }

  private settle(from: number, isUnplayed: boolean, isLast: boolean): Promise<string | undefined> {
    const { scenario, session, pool } = this;
    return settle(
      session,
      { quietMs: pool.quietMs, ...scenario.settle },
      {
        ended: pool.ended,
        // An agent that has failed will not make `until` come true.
        hasFailed: () => isUnplayed || this.hasFailed(),
        nearMs: NEAR_MS,
        quietMs:
          pool.hasService && scenario.settle?.quietMs === undefined
            ? () => this.quietSince(from, isLast)
            : undefined,
      },
    );
  }

  /** Gives nothing if the turn could not be played. */
  private async playOne(turn: Turn, number: number): Promise<Played | undefined> {
    if (turn.delayMs) await this.session.world.clock.sleep(turn.delayMs);
    const recipients = this.pool.recipients(turn.to);
    const played = await playTurn(this.session.world, turn, {
      number,
      isHandedOver: recipients.length > 0,
    }).catch(async (error: unknown) => {
      if (!(error instanceof SpecError)) throw error;
      await this.session.notice("incomplete", `turn ${number} could not be played: ${error.message}`);
      return undefined;
    });
    const prompt = played?.prompt;
    if (!played || !prompt) return played;
    const deliver = (): Promise<unknown> =>
      allOf(recipients.map((group) => this.deliverCopies(group, played, prompt)));
    if (played.delayMs && recipients.length > 0) {
      const late = this.session.world.clock.sleep(played.delayMs).then(deliver);
      late.catch(() => {});
      this.delayed.push(late);
    } else {
      await deliver();
    }
    return played;
  }

  private async deliverCopies(group: string[], played: Played, { via, text, event }: Prompt): Promise<void> {
    const { turn, deliveryId, copies = 1, concurrent, resume, mishap } = played;
    const { clock, redactor, journal } = this.session.world;
    const key = String(group);
    const history = this.histories.get(key) ?? [];
    let sent = mishap?.lost ? 1 : 0;
    const deliver = async (restarts = 0): Promise<string> => {
      if (this.pool.ended.aborted) return "";
      const [agent, delivery, started] = [this.pool.nextMember(group), ++sent, clock.now()];
      const payload = { scenario: this.scenario.name, turn, delivery, deliveryId, via, text, event, history };
      const { crashed, ...response } = await this.pool.deliver(
        agent,
        resume === undefined ? payload : { ...payload, resume },
      );
      const excused = (crashed || this.pool.ended.aborted) && {
        error: undefined,
        sent: { event: `turn ${turn}`, acknowledged: false, excused: true },
      };
      const outcome = {
        deliveryId,
        ...redactor.maskKnown(response),
        ...excused,
        durationMs: clock.now() - started,
      };
      await journal.transact("agent", (tx) =>
        tx.record({ type: "delivery", agent, turn, delivery, outcome }),
      );
      return crashed && restarts < MAX_RESTARTS ? deliver(restarts + 1) : response.output;
    };
    const deliveries: Promise<string>[] = [];
    for (let copy = 1; copy <= copies; copy++) {
      if (!concurrent) await deliveries.at(-1);
      deliveries.push(deliver());
    }
    const output = (await allOf(deliveries)).filter(Boolean).join("\n");
    this.histories.set(key, [...(this.histories.get(key) ?? []), { turn, text, output }]);
  }
}
