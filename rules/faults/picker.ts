import type { Caller, Effect, Fields, FiredFault } from "../../world/journal/entry.ts";
import type { Transaction } from "../../world/transaction.ts";
import { fitsGlob } from "../match/glob.ts";
import { matches } from "../match/match.ts";
import { isNamedBy, type OperationInfo, serviceOf } from "../vocabulary.ts";
import { type ArmedFault, armed, countsOf, type FaultCounts, faultCounts } from "./armed.ts";
import type { CallFault, DeliveryPlan, DeliveryTrait, Plan, StandingFault } from "./fault.ts";
import { fits, isGathering, whoIs } from "./held.ts";
import { faultKinds, pauses } from "./registry.ts";
import { describeRule, type Rule } from "./rule.ts";

/** A client that waits exactly as long as it was told can wake this much early. */
export const TIMER_SLACK_MS = 20;

/** A call that has been run but not yet kept, so that rules can target what it would cause. */
export interface TentativeCall {
  operation: OperationInfo;
  input: Fields;
  agent?: string;
  effects: readonly Effect[];
  refused: boolean;
}

export interface Picked {
  fired: FiredFault;
  plan: Plan;
}

function targets(rule: Rule, call: TentativeCall): boolean {
  const { op, effect, backend, agent, writes, where = {} } = rule;
  if (call.operation.incidental && !(op ?? effect ?? backend) && rule.kind !== "stream") return false;
  if (op !== undefined && !isNamedBy(call.operation, op)) return false;
  if (backend !== undefined && serviceOf(call.operation.id) !== backend) return false;
  if (agent !== undefined && !(call.agent !== undefined && fitsGlob(call.agent, agent))) return false;
  if (writes !== undefined && call.operation.writes !== writes) return false;
  if (effect === undefined) return matches(call.input, where);
  return call.effects.some(
    ({ kind, data }) => fitsGlob(kind, effect) && matches({ ...call.input, ...data }, where),
  );
}

/** Picks at most one fault for one transaction: the first rule that is due. */
export class FaultPicker {
  // Kept aside until `save`, because a fault often rolls back the very call that it was spent on.
  private readonly counted = new Map<string, FaultCounts>();
  private spent = false;

  /** `passed` are the rules that have already paused this request. */
  constructor(
    private readonly tx: Transaction,
    private readonly passed: readonly string[] = [],
  ) {}

  /** With `onStream`, for a call whose answer has turned out to be an event stream. */
  forCall(call: TentativeCall, onStream = false): Picked | undefined {
    let picked: Picked | undefined;
    for (const { id, rule } of this.live().sort((a, b) => Number(pauses(b.rule)) - Number(pauses(a.rule)))) {
      const fault = faultKinds.get(rule.kind);
      if (!fault || !("plan" in fault) || this.passed.includes(id) || !targets(rule, call)) continue;
      if (Boolean(fault.onStreams) !== onStream) continue;
      const isWasted = call.refused && call.operation.writes && !fault.firesOnRefusals;
      if (isWasted && this.planFor(fault, rule).lands !== "never") continue;
      const shutForMs = (this.tally(id).shutUntil ?? 0) - this.tx.wall;
      let plan: Plan;
      if (shutForMs > TIMER_SLACK_MS && !this.spent) {
        this.spent = true;
        plan = this.planFor(fault, { ...rule, retryAfter: shutForMs / 1000 });
      } else if (!this.spent && isGathering(this.tx, id)) {
        this.spent = true;
        plan = this.planFor(fault, rule);
      } else if (this.isDue(id, rule)) {
        plan = this.planFor(fault, rule);
        if (plan.shutForMs)
          this.counted.set(id, { ...this.tally(id), shutUntil: this.tx.wall + plan.shutForMs });
      } else {
        continue;
      }
      picked = {
        plan,
        fired: { id, kind: rule.kind, lands: plan.lands, retryAfter: plan.failure?.retryAfter },
      };
    }
    return picked;
  }

  /** The first standing fault that imposes this on a call. It leaves the request open to other faults. */
  standing(
    condition: StandingFault["imposes"],
    call: () => TentativeCall,
    onlySteady: boolean,
  ): { kind: string; value: number } | undefined {
    for (const { id, rule } of this.live()) {
      const fault = faultKinds.get(rule.kind);
      if (!fault || !("imposes" in fault) || fault.imposes !== condition) continue;
      const isSteady = rule.times === "always" && !rule.after && (rule.probability ?? 1) === 1;
      if ((isSteady || !onlySteady) && targets(rule, call()) && this.count(id, rule, true))
        return { kind: fault.kind, value: fault.value(rule) };
    }
    return undefined;
  }

  targetsEffects(): boolean {
    return this.live().some(({ rule }) => rule.effect !== undefined);
  }

  /** Tells the holds about a call that has taken effect. */
  observe(call: TentativeCall, caller: Caller = {}): void {
    for (const { id, rule } of this.live()) {
      const tally = this.tally(id);
      const isAwaited = rule.until ? !tally.met && fits(rule.until, call) : false;
      if (isAwaited) this.counted.set(id, { ...tally, met: true });
      const isRival =
        !rule.until && !this.passed.includes(id) && whoIs(caller) !== tally.gaveUpOn && targets(rule, call);
      if (tally.gaveUpOn !== undefined && (isAwaited || isRival)) {
        this.tx.warn(
          `the fault "${describeRule(rule)}" gave up before the other call came, so no race was forced. Unless a lock kept that call out, raise timeoutMs.`,
        );
      }
    }
  }

  forTurn(turn: number, carriage: readonly DeliveryTrait[]): (DeliveryPlan & { kind: string }) | undefined {
    let plan: (DeliveryPlan & { kind: string }) | undefined;
    for (const { id, rule } of this.live()) {
      const fault = faultKinds.get(rule.kind);
      if (!fault || !("deliver" in fault) || (rule.turn ?? turn) !== turn) continue;
      if (carriage.includes(fault.needs ?? "any") && this.isDue(id, rule))
        plan = { ...fault.deliver(rule), kind: rule.kind };
    }
    return plan;
  }

  /** A request that is paused will be counted when it is run again, by all but the rule that paused it. */
  save(only?: string): void {
    for (const tally of this.counted.values())
      if ((only ?? tally.id) === tally.id) this.tx.put(faultCounts, tally);
  }

  private live(): ArmedFault[] {
    if (this.tx.count(armed) === 0) return [];
    return [...this.tx.scan(armed, "position")].filter(
      ({ until }) => until === undefined || until > this.tx.wall,
    );
  }

  private planFor(fault: CallFault, rule: Rule): Plan {
    const plan = fault.plan(rule, this.tx.chance);
    if (rule.committed === undefined || fault.alwaysLands) return plan;
    return { ...plan, lands: rule.committed ? "now" : "never" };
  }

  private tally(id: string): FaultCounts {
    return this.counted.get(id) ?? countsOf(this.tx, id);
  }

  /** Counts one match, also when an earlier rule took the call, and says whether this rule fires on it. */
  private isDue(id: string, rule: Rule): boolean {
    const fires = this.count(id, rule, !this.spent);
    this.spent ||= fires;
    return fires;
  }

  private count(id: string, rule: Rule, mayFire: boolean): boolean {
    const { after = 0, times = rule.for === undefined ? 1 : "always", probability } = rule;
    const tally = this.tally(id);
    if (times !== "always" && tally.fired >= times) return false;
    const fires =
      mayFire &&
      tally.matched >= after &&
      (probability === undefined || this.tx.chance.fraction() < probability);
    this.counted.set(id, { ...tally, matched: tally.matched + 1, fired: tally.fired + Number(fires) });
    return fires;
  }
}
