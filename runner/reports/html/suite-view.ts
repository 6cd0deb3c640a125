import { isAbsolute, relative } from "node:path";
import { groupBy } from "../../../rules/checks/check.ts";
import { readSavedJournal } from "../../evidence/run-folder.ts";
import type { RunResult } from "../../run/run.ts";
import type { ScenarioResult, SuiteResult } from "../../run/suite.ts";
import type { OutcomeView, RunView, ScenarioView, SuiteView } from "./model.ts";
import { assertionView, runView } from "./run-view.ts";
import { savedHeading } from "./saved.ts";
import { serialize } from "./serialize.ts";

const WORST_FIRST = ["failed", "incomplete", "passed"];
/** The characters of timeline that a page holds before it starts to leave some out. */
const ROOM = 8_000_000;

function worstFirst<Item extends { verdict: string }>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
}

function nearby(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith("..") || isAbsolute(short) ? path : short;
}

function outcomeOf({ verdict, assertions }: RunResult): string {
  return JSON.stringify([verdict, assertions.filter(({ passed }) => !passed).map(({ name }) => name)]);
}

/** A run with its verdict and no timeline. */
function outline(
  title: string,
  { verdict, assertions, incomplete, warnings, seed, dir }: RunResult,
): RunView {
  const views = assertions.map((result) => assertionView(result));
  return { title, verdict, assertions: views, incomplete, warnings, seed, dir: nearby(dir) };
}

/** Gives out timelines in the order that they are asked for, until the room is used up. */
class Allowance {
  private left = ROOM;

  viewOf(title: string, run: RunResult): RunView {
    if (this.left <= 0) return outline(title, run);
    const heading = { ...savedHeading(run.dir), title, dir: nearby(run.dir), judgement: run };
    const view = runView(readSavedJournal(run.dir), heading);
    this.left -= serialize(view).length;
    return view;
  }
}

function scenarioView({ name, file, verdict, runs }: ScenarioResult, allowance: Allowance): ScenarioView {
  const outcomes = groupBy(worstFirst(runs), outcomeOf).map((alike): OutcomeView => {
    // The first run stands for the rest, whose reservations must not be lost with them.
    const incomplete = [...new Set(alike.flatMap((run) => run.incomplete))];
    const warnings = [...new Set(alike.flatMap((run) => run.warnings))];
    const first = { ...(alike[0] as RunResult), incomplete, warnings };
    return { count: alike.length, run: allowance.viewOf(name, first) };
  });
  const passes = runs.filter((run) => run.verdict === "passed").length;
  return { name, file: nearby(file), verdict, runs: runs.length, passes, outcomes };
}

/** Its size follows the ways in which scenarios ended, not how often they were repeated. */
export function suiteView({ verdict, scenarios }: SuiteResult): SuiteView {
  const allowance = new Allowance();
  return { verdict, scenarios: worstFirst(scenarios).map((scenario) => scenarioView(scenario, allowance)) };
}
