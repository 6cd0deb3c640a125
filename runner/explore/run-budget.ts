// Runs one scenario under one set of faults after another, within a budget.
import { rmSync } from "node:fs";
import type { Catalog } from "../../fakes/catalog.ts";
import { catalogOf } from "../../gateway/session/setup.ts";
import { Evidence } from "../../rules/checks/evidence.ts";
import { faultStatuses } from "../../rules/faults/armed.ts";
import { readSavedJournal } from "../evidence/run-folder.ts";
import type { RunResult } from "../run/run.ts";
import { derivedSeed, type RunOptions, runScenarios } from "../run/suite.ts";
import type { Scenario } from "../scenario/scenario.ts";

export interface Ran extends RunResult {
  evidence: Evidence;
  catalog: Catalog;
  /** How often each of its faults fired, in order. */
  fired: number[];
}

export class Bench {
  runs = 0;
  private begun = 0;
  private promised = 0;
  private readonly dirs = new Set<string>();

  constructor(
    private readonly budget: number,
    private readonly options: RunOptions,
  ) {}

  /** Sets runs aside if there are so many left, so that workers cannot overspend between them. */
  reserve(count: number): boolean {
    if (this.promised + count > this.budget) return false;
    this.promised += count;
    return true;
  }

  release(count: number): void {
    this.promised -= count;
  }

  /** Spends a run that has been reserved. Each has its own seed, or an agent would take its events for old ones. */
  async run(scenario: Scenario): Promise<Ran> {
    const seed = this.options.seed && derivedSeed(this.options.seed, this.begun++);
    const suite = await runScenarios([scenario], { ...this.options, seed, repeat: 1, jobs: 1 });
    const result = suite.scenarios[0]?.runs[0] as RunResult;
    this.runs++;
    this.dirs.add(result.dir);
    const entries = readSavedJournal(result.dir);
    const catalog = catalogOf(entries);
    const evidence = new Evidence(entries, catalog);
    return { ...result, evidence, catalog, fired: faultStatuses(evidence.tables).map(({ fired }) => fired) };
  }

  /** Removes the folders of its own runs, but for these. */
  tidy(kept: readonly string[]): void {
    for (const dir of this.dirs) if (!kept.includes(dir)) rmSync(dir, { recursive: true, force: true });
  }
}
