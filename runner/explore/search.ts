// A search tries single faults first, and then one more on top of each set that the agent survived.
import { faultStatuses } from "../../rules/faults/armed.ts";
import { isStanding } from "../../rules/faults/registry.ts";
import { signature } from "../../rules/match/values.ts";
import { Names } from "../../rules/names.ts";
import { inputOf } from "../scenario/parsing/input.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { readAssertions, readFaults } from "../scenario/sections/rules.ts";
import type { FaultCandidate } from "./candidates.ts";
import { assertionFor, deriveLimits, type EffectLimit } from "./effect-limits.ts";
import { bugKeyOf, type Symptom } from "./explanation.ts";
import { type Injection, type Injections, injectionsAt } from "./injections.ts";
import { findPoints, pointKeyOf } from "./points.ts";
import type { RecordedRun, RunBudget } from "./run-budget.ts";

const OUTCOMES = { passed: "survived", failed: "broke", incomplete: "incomplete" } as const;

export type TrialPurpose = "try" | "confirm" | "shrink";

export interface Trial {
  injections: Injections;
  /** A trial has `missed` if the run never came to one of its points. */
  outcome: "survived" | "broke" | "missed" | "incomplete";
  run: RecordedRun;
}

export interface Bug extends Trial {
  symptom: Symptom;
  exceeded: EffectLimit[];
  /** Other sets of faults that brought out the same bug. */
  alike: Injections[];
}

export interface SearchOptions {
  candidates: readonly FaultCandidate[];
  depth: number;
  jobs: number;
  onTrial(trial: Trial, purpose: TrialPurpose, waiting: number): void;
}

const keyOf = (injections: Injections): string => signature(injections.map(({ key }) => key).sort());
const rankOf = (injections: Injections): number => injections.reduce((sum, { rank }) => sum + rank, 0);
const includes = (injections: Injections, { key }: Injection): boolean =>
  injections.some((one) => one.key === key);

export class Search {
  readonly bugs = new Map<string, Bug>();
  /** The failures that did not happen a second time. */
  readonly flaky: Trial[] = [];
  readonly untried: Injections[] = [];
  /** The points that only an earlier fault leads to, where `depth` allowed no more faults. */
  readonly beyondDepth = new Set<string>();
  private readonly trialsByKey = new Map<string, Trial>();
  private readonly limits: EffectLimit[];
  private readonly baselinePoints: Set<string>;
  /** Confirmations of one bug run one after another, so that only the first spends a run. */
  private readonly confirmations = new Map<string, Promise<void>>();
  private queue: Injections[] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly baseline: RecordedRun,
    private readonly budget: RunBudget,
    private readonly options: SearchOptions,
    private readonly onConfirmed: (bug: Bug) => void,
  ) {
    this.limits = deriveLimits(scenario, baseline);
    this.baselinePoints = new Set(findPoints(scenario, baseline).map(pointKeyOf));
  }

  async run(): Promise<void> {
    let next = this.extend({ injections: [], run: this.baseline });
    for (let depth = 1; depth <= this.options.depth; depth++) {
      const distinct = new Map(next.map((injections) => [keyOf(injections), injections]));
      this.queue = [...distinct.values()].sort((a, b) => rankOf(a) - rankOf(b));
      await Promise.all(Array.from({ length: this.options.jobs }, () => this.drainQueue()));
      this.untried.push(...this.queue);
      const survived = this.trials("survived").filter(({ injections }) => injections.length === depth);
      next = survived.flatMap((trial) => this.extend(trial));
    }
    for (const injections of next) {
      const { isOnRetryPath, point } = injections.at(-1) as Injection;
      if (isOnRetryPath) this.beyondDepth.add(pointKeyOf(point));
    }
  }

  /** Lists the trials that had one of these outcomes, or all of them if none is given. */
  trials(...outcomes: Trial["outcome"][]): Trial[] {
    const all = [...this.trialsByKey.values()];
    return outcomes.length > 0 ? all.filter(({ outcome }) => outcomes.includes(outcome)) : all;
  }

  scenarioWith(injections: Injections, limits: readonly EffectLimit[] = this.limits): Scenario {
    const names = new Names(this.baseline.catalog);
    // A fault on a retry path is optional, since the best fix may have no need of the call that it hits.
    const rules = injections.map((one) => ({ ...one.rule, optional: one.isOnRetryPath || undefined }));
    // The scenario's own faults are optional too, since a run that is cut short may not reach them.
    const background = this.scenario.faults.map((rule) => ({ ...rule, optional: true }));
    // A summary is dropped because it counts calls and faults, which any fault changes.
    const assertions = this.scenario.assert.filter((assertion) => !("summary" in assertion));
    const limitAssertions = limits.flatMap((limit) => assertionFor(limit, injections) ?? []);
    return {
      ...this.scenario,
      faults: [...readFaults(inputOf(rules), names), ...background],
      assert: [...assertions, ...readAssertions(inputOf(limitAssertions), names)],
    };
  }

  /** Lists the ways to add one fault to a trial's, at a point that its run came to after the last of them. */
  private extend({ injections, run }: Omit<Trial, "outcome">): Injections[] {
    const ids = injections.map((_injection, index) => `f${index + 1}`);
    const lastFaulted = run.evidence.entries.findLast((entry) =>
      entry.type === "turn" ? entry.fault : entry.calls?.some(({ fault }) => ids.includes(fault?.id ?? "")),
    );
    const since = injections.length > 0 ? (lastFaulted?.seq ?? 0) : 0;
    const failures = this.trials("broke", "incomplete");
    const { candidates } = this.options;
    return findPoints(this.scenario, run)
      .filter(({ seq }) => seq > since)
      .flatMap((point) => injectionsAt(point, candidates, !this.baselinePoints.has(pointKeyOf(point))))
      .filter((added) => !includes(injections, added))
      .map((added) => [...injections, added])
      .filter((all) => !failures.some((failure) => failure.injections.every((one) => includes(all, one))));
  }

  private async drainQueue(): Promise<void> {
    // Each trial reserves a second run, in case it fails and has to be confirmed.
    while (this.queue.length > 0 && this.budget.reserve(2)) {
      const trial = await this.runTrial(this.queue.shift() as Injections, "try");
      if (trial.outcome === "broke") await this.investigate(trial);
      else this.budget.release(1);
    }
  }

  private async runTrial(injections: Injections, purpose: TrialPurpose): Promise<Trial> {
    const run = await this.budget.run(this.scenarioWith(injections));
    const statuses = faultStatuses(run.evidence.tables);
    const isMissed = injections.some(({ rule }, index) => !statuses[index]?.fired && !isStanding(rule));
    const trial: Trial = { injections, run, outcome: isMissed ? "missed" : OUTCOMES[run.verdict] };
    if (purpose !== "confirm") this.trialsByKey.set(keyOf(injections), trial);
    this.options.onTrial(trial, purpose, this.queue.length);
    return trial;
  }

  private diagnose(trial: Trial): Bug {
    const failed = trial.run.assertions.filter(({ passed }) => !passed).map(({ name }) => name);
    const exceeded = this.limits.filter(({ name }) => failed.includes(name));
    const repeated = [...new Set(exceeded.map(({ effects }) => effects))];
    const endedInError = trial.run.evidence.deliveries.some(({ error }) => error !== undefined);
    return { ...trial, symptom: { repeated, failed, endedInError }, exceeded, alike: [] };
  }

  /** Drops each fault that the failure does not need. */
  private async shrink(trial: Trial): Promise<Trial> {
    for (const dropped of trial.injections) {
      const rest = trial.injections.filter((injection) => injection !== dropped);
      // Points on retry paths cannot be reached without a fault that leads to them.
      if (rest.every(({ isOnRetryPath }) => isOnRetryPath)) continue;
      const known = this.trialsByKey.get(keyOf(rest));
      const smaller = known ?? (this.budget.reserve(1) ? await this.runTrial(rest, "shrink") : undefined);
      if (smaller?.outcome === "broke") return this.shrink(smaller);
    }
    return trial;
  }

  private async investigate(failure: Trial): Promise<void> {
    const bug = this.diagnose(await this.shrink(failure));
    const key = bugKeyOf(bug.injections, bug.symptom);
    const confirmation = Promise.resolve(this.confirmations.get(key)).then(() => this.confirm(key, bug));
    this.confirmations.set(key, confirmation);
    await confirmation;
  }

  /** Spends the reserved run on failing in the same way again, unless the bug has been confirmed already. */
  private async confirm(key: string, bug: Bug): Promise<void> {
    const known = this.bugs.get(key);
    if (known) {
      if (keyOf(known.injections) !== keyOf(bug.injections)) known.alike.push(bug.injections);
      return this.budget.release(1);
    }
    const { outcome, symptom } = this.diagnose(await this.runTrial(bug.injections, "confirm"));
    if (outcome !== "broke" || !symptom.failed.some((name) => bug.symptom.failed.includes(name)))
      return void this.flaky.push(bug);
    this.bugs.set(key, bug);
    this.onConfirmed(bug);
  }
}
