// The search in one scenario: single faults first, then one more on top of each set that the agent survived.
import { signature } from "../../rules/match/values.ts";
import { Names } from "../../rules/names.ts";
import { inputOf } from "../scenario/input.ts";
import { readAssertions, readFaults } from "../scenario/rules.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { Bench, Ran } from "./run-budget.ts";
import { causeKey, type Symptom } from "./explanation.ts";
import type { Dish } from "./candidates.ts";
import { assertionOf, type Ceiling, ceilingsIn } from "./effect-limits.ts";
import { nameOf, pointsIn } from "./points.ts";
import { isStanding, type Strike, strikesAt } from "./injections.ts";

type Strikes = readonly Strike[];

/** `missed`: the run never came to one of the points. */
export type Outcome = "survived" | "broke" | "missed" | "incomplete";

export interface Trial {
  strikes: Strikes;
  outcome: Outcome;
  ran: Ran;
}

export interface Found extends Trial {
  symptom: Symptom;
  /** The ceilings that it went through. */
  exceeded: Ceiling[];
  /** Other faults that brought out the same bug. */
  alike: Strikes[];
}

export interface SearchSettings {
  menu: readonly Dish[];
  depth: number;
  jobs: number;
  onTrial(trial: Trial, purpose: "try" | "confirm" | "shrink", waiting: number): void;
}

const keyOf = (strikes: Strikes): string => signature(strikes.map(({ rule }) => signature(rule)).sort());
const rankOf = (strikes: Strikes): number => strikes.reduce((sum, { rank }) => sum + rank, 0);

export class Search {
  readonly found = new Map<string, Found>();
  /** Failures that did not happen a second time. */
  readonly unsteady: Trial[] = [];
  readonly untried: Strikes[] = [];
  readonly trials = new Map<string, Trial>();
  /** Points that only an earlier fault leads to, where `depth` allowed no more faults. */
  readonly beyondDepth = new Set<string>();
  private readonly ceilings: Ceiling[];
  private readonly cleanPoints: Set<string>;
  private readonly names: Names;
  private readonly confirming = new Map<string, Promise<void>>();
  private waiting: Strikes[] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly clean: Ran,
    private readonly bench: Bench,
    private readonly settings: SearchSettings,
    /** Called as each is confirmed. */
    private readonly onFound: (found: Found) => void,
  ) {
    this.ceilings = ceilingsIn(scenario, clean.evidence, clean.catalog);
    this.cleanPoints = new Set(pointsIn(scenario, clean.evidence, clean.catalog).map(nameOf));
    this.names = new Names(clean.catalog);
  }

  async run(): Promise<void> {
    let survived: Pick<Trial, "strikes" | "ran">[] = [{ strikes: [], ran: this.clean }];
    for (let depth = 1; depth <= this.settings.depth; depth++) {
      const candidates = new Map(
        survived.flatMap((trial) => this.beyond(trial)).map((one) => [keyOf(one), one]),
      );
      this.waiting = [...candidates.values()].sort((a, b) => rankOf(a) - rankOf(b));
      await Promise.all(Array.from({ length: this.settings.jobs }, () => this.work()));
      this.untried.push(...this.waiting);
      survived = [...this.trials.values()].filter(
        ({ strikes, outcome }) => strikes.length === depth && outcome === "survived",
      );
    }
    for (const strikes of survived.flatMap((trial) => this.beyond(trial))) {
      const { isOnRetryPath, point } = strikes.at(-1) as Strike;
      if (isOnRetryPath) this.beyondDepth.add(nameOf(point));
    }
  }

  /** The scenario with these faults in it, and these ceilings. */
  scenarioWith(strikes: Strikes, ceilings: readonly Ceiling[] = this.ceilings): Scenario {
    const { scenario, names } = this;
    return {
      ...scenario,
      // The scenario's own set the stage, and a run that is cut short may not reach them.
      faults: [
        // The best fix may have no need of the call that a retry path led to.
        ...readFaults(
          inputOf(
            strikes.map(({ rule, isOnRetryPath }) => ({ ...rule, optional: isOnRetryPath || undefined })),
          ),
          names,
        ),
        ...scenario.faults.map((rule) => ({ ...rule, optional: true })),
      ],
      // A summary counts calls and faults, which any fault changes.
      assert: [
        ...scenario.assert.filter((assertion) => !("summary" in assertion)),
        ...readAssertions(inputOf(ceilings.flatMap((one) => assertionOf(one, strikes) ?? [])), names),
      ],
    };
  }

  /** These faults and one more, at a point that their run came to after the last of them. */
  private beyond({ strikes, ran }: Pick<Trial, "strikes" | "ran">): Strikes[] {
    const { evidence, catalog } = ran;
    const ids = strikes.map((_strike, index) => `f${index + 1}`);
    const struck = evidence.entries.findLast((entry) =>
      entry.type === "turn" ? entry.fault : entry.calls?.some(({ fault }) => ids.includes(fault?.id ?? "")),
    );
    const since = strikes.length > 0 ? (struck?.seq ?? 0) : 0;
    const failures = [...this.trials.values()].filter(
      ({ outcome }) => outcome !== "survived" && outcome !== "missed",
    );
    return pointsIn(this.scenario, evidence, catalog)
      .filter(({ seq }) => seq > since)
      .flatMap((point) => strikesAt(point, this.settings.menu, !this.cleanPoints.has(nameOf(point))))
      .filter((strike) => !strikes.some((earlier) => keyOf([earlier]) === keyOf([strike])))
      .map((strike) => [...strikes, strike])
      .filter(
        (all) =>
          !failures.some((known) =>
            known.strikes.every((one) => all.some((own) => keyOf([own]) === keyOf([one]))),
          ),
      );
  }

  private async work(): Promise<void> {
    // One run to try, and one in case it has to be confirmed.
    while (this.waiting.length > 0 && this.bench.reserve(2)) {
      const trial = await this.attempt(this.waiting.shift() as Strikes, "try");
      if (trial.outcome === "broke") await this.pursue(trial);
      else this.bench.release(1);
    }
  }

  private async attempt(strikes: Strikes, purpose: "try" | "confirm" | "shrink"): Promise<Trial> {
    const ran = await this.bench.run(this.scenarioWith(strikes));
    const isMissed = strikes.some(({ rule }, index) => !ran.fired[index] && !isStanding(rule));
    const judged = ({ passed: "survived", failed: "broke", incomplete: "incomplete" } as const)[ran.verdict];
    const trial: Trial = { strikes, ran, outcome: isMissed ? "missed" : judged };
    if (purpose !== "confirm") this.trials.set(keyOf(strikes), trial);
    this.settings.onTrial(trial, purpose, this.waiting.length);
    return trial;
  }

  private foundIn(trial: Trial): Found {
    const failed = trial.ran.assertions.filter(({ passed }) => !passed).map(({ name }) => name);
    const exceeded = this.ceilings.filter(({ name }) => failed.includes(name));
    const repeated = [...new Set(exceeded.map(({ effects }) => effects))];
    const endedInError = trial.ran.evidence.deliveries.some(({ error }) => error !== undefined);
    return { ...trial, symptom: { repeated, failed, endedInError }, exceeded, alike: [] };
  }

  /** Drops each fault that the failure does not need. */
  private async shrunk(trial: Trial): Promise<Trial> {
    for (const dropped of trial.strikes) {
      const rest = trial.strikes.filter((strike) => strike !== dropped);
      // Nothing would lead to a point on a retry path.
      if (rest.every(({ isOnRetryPath }) => isOnRetryPath)) continue;
      const known = this.trials.get(keyOf(rest));
      const smaller = known ?? (this.bench.reserve(1) ? await this.attempt(rest, "shrink") : undefined);
      if (smaller?.outcome === "broke") return this.shrunk(smaller);
    }
    return trial;
  }

  /** Spends the run that was set aside, unless the bug is one that has been confirmed already. */
  private async pursue(broken: Trial): Promise<void> {
    const found = this.foundIn(await this.shrunk(broken));
    const key = causeKey(found.strikes, found.symptom);
    const confirm = async (): Promise<void> => {
      const known = this.found.get(key);
      if (known) {
        if (keyOf(known.strikes) !== keyOf(found.strikes)) known.alike.push(found.strikes);
        return this.bench.release(1);
      }
      const again = await this.attempt(found.strikes, "confirm");
      const { failed } = this.foundIn(again).symptom;
      if (again.outcome !== "broke" || !failed.some((name) => found.symptom.failed.includes(name)))
        return void this.unsteady.push(found);
      this.found.set(key, found);
      this.onFound(found);
    };
    const turn = (this.confirming.get(key) ?? Promise.resolve()).then(confirm);
    this.confirming.set(key, turn);
    await turn;
  }
}
