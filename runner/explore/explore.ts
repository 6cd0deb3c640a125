// Exploring scenarios: a clean run of each, the search, and a scenario file for each finding.
import { pauses } from "../../rules/faults/registry.ts";
import { describeRule, type Rule } from "../../rules/faults/rule.ts";
import { agentsFor, checkOptions, type RunOptions } from "../run/suite.ts";
import { AGENT_NAME } from "../scenario/agent.ts";
import { readEach } from "../scenario/input.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { AssertionResult, Judgement, Verdict } from "../verdict/judge.ts";
import { verdictOfRuns } from "../verdict/judge.ts";
import { Bench, type Ran } from "./run-budget.ts";
import { type Explanation, explain } from "./explanation.ts";
import { keep, openFindings } from "./finding-file.ts";
import type { Dish } from "./candidates.ts";
import { type Found, Search, type SearchSettings, type Trial } from "./search.ts";
import { describeStrikes, isStanding } from "./injections.ts";

export interface Finding extends Explanation {
  faults: Rule[];
  /** The assertions that did not hold. */
  failed: AssertionResult[];
  /** Other faults that bring out the same bug. */
  alike: string[];
  /** The scenario that shows it. */
  file: string;
  /** The evidence. */
  dir: string;
}

export interface Explored {
  name: string;
  file: string;
  verdict: Verdict;
  runs: number;
  clean?: Judgement & { dir: string };
  /** How many sets of faults the agent got through. */
  survived: number;
  findings: Finding[];
  /** Runs that proved nothing, and failures that did not happen twice. */
  inconclusive: string[];
  /** For want of budget. */
  untried: string[];
  /** Faults whose point the agent did not come to. */
  missed: string[];
  /** Points on retry paths, which a greater depth would try. */
  beyondDepth: number;
}

export interface ExploreOptions extends Pick<SearchSettings, "depth" | "jobs" | "onTrial"> {
  menu: readonly Dish[];
  /** Where findings go. */
  out: string;
  run: RunOptions;
}

const UNREPEATABLE = `It passed once and not twice. If the agent keeps storage, reset that with "setup".`;

/** These say what kind of world it is. The others are guesses at a weak spot, which is what the search is for. */
function setsTheStage(rule: Rule): boolean {
  return isStanding(rule) || pauses(rule);
}

/** The scenario without its faults or, if its assertions need them, as it is. */
async function cleanRun(
  given: Scenario,
  bench: Bench,
): Promise<{ scenario: Scenario; ran: Ran } | undefined> {
  if (!bench.reserve(1)) return undefined;
  const scenario = { ...given, faults: given.faults.filter(setsTheStage) };
  const ran = await bench.run(scenario);
  if (ran.verdict === "passed" || scenario.faults.length === given.faults.length || !bench.reserve(1))
    return { scenario, ran };
  const asWritten = await bench.run(given);
  return asWritten.verdict === "passed" ? { scenario: given, ran: asWritten } : { scenario, ran };
}

function findingOf(found: Found, search: Search, { out, run }: ExploreOptions): Finding {
  const { strikes, symptom, ran, exceeded, alike } = found;
  const explanation = explain(strikes, symptom, ran);
  const scenario = search.scenarioWith(strikes, exceeded);
  const agents = agentsFor(scenario, run);
  const label = strikes.map(({ rule: { where: _where, ...rule } }) => describeRule(rule)).join(" then ");
  const file = keep(out, label, {
    ...scenario,
    ...(scenario.agents ? { agents } : { agent: agents[AGENT_NAME] }),
    presets: undefined,
    name: `${scenario.name}: ${describeStrikes(strikes)}`,
    description: Object.values(explanation).filter(Boolean).join(" "),
  });
  return {
    ...explanation,
    faults: strikes.map(({ rule }) => rule),
    failed: ran.assertions.filter(({ passed }) => !passed),
    alike: [...new Set(alike.map(describeStrikes))].filter((other) => other !== describeStrikes(strikes)),
    file,
    dir: ran.dir,
  };
}

async function searchIn(
  scenario: Scenario,
  clean: Ran,
  bench: Bench,
  options: ExploreOptions,
): Promise<Partial<Explored>> {
  // Each is written at once, so that a search which is stopped loses none.
  const search: Search = new Search(scenario, clean, bench, options, (found) =>
    findingOf(found, search, options),
  );
  await search.run();
  const findings = [...search.found.values()].map((found) => findingOf(found, search, options));
  const having = (wanted: Trial["outcome"]): Trial[] =>
    [...search.trials.values()].filter(({ outcome }) => outcome === wanted);
  const survived = having("survived").length;
  const inconclusive = [
    ...having("incomplete").map(
      ({ strikes, ran }) => `${describeStrikes(strikes)}: ${ran.incomplete.join("; ")}`,
    ),
    ...search.unsteady.map(
      ({ strikes, ran }) => `${describeStrikes(strikes)}: it failed once, and not again. See ${ran.dir}`,
    ),
  ];
  if (survived + findings.length + inconclusive.length === 0)
    inconclusive.push(
      search.untried.length > 0
        ? "the budget left no room to try a fault and confirm it"
        : "no fault struck: the clean run has no write or delivery that the chosen faults apply to",
    );
  const onWrites = [...search.trials.values()].filter(({ strikes }) => strikes[0]?.point.type === "write");
  if (onWrites.length > 0 && onWrites.every(({ outcome }) => outcome === "missed"))
    inconclusive.push("no fault on a write struck: the agent did not make the clean run's writes again");
  bench.tidy([...findings, ...search.unsteady.map(({ ran }) => ran), clean].map(({ dir }) => dir));
  return {
    verdict: findings.length > 0 ? "failed" : inconclusive.length > 0 ? "incomplete" : "passed",
    survived,
    findings,
    inconclusive,
    untried: search.untried.map(describeStrikes),
    missed: having("missed").map(({ strikes }) => describeStrikes(strikes)),
    beyondDepth: search.beyondDepth.size,
  };
}

async function exploreScenario(given: Scenario, budget: number, options: ExploreOptions): Promise<Explored> {
  const bench = new Bench(budget, options.run);
  const { scenario = given, ran: first } = (await cleanRun(given, bench)) ?? {};
  // An agent that remembers the first run would fail every other, whatever the fault.
  const ran = first?.verdict === "passed" && bench.reserve(1) ? await bench.run(scenario) : first;
  const isUnrepeatable = first?.verdict === "passed" && ran?.verdict !== "passed";
  const searched = ran?.verdict === "passed" ? await searchIn(scenario, ran, bench, options) : {};
  const clean = ran && {
    verdict: ran.verdict,
    assertions: ran.assertions,
    incomplete: ran.incomplete,
    warnings: ran.warnings,
    dir: ran.dir,
  };
  return {
    name: given.name,
    file: given.source.file,
    verdict: (!isUnrepeatable && ran?.verdict) || "incomplete",
    runs: bench.runs,
    clean,
    survived: 0,
    findings: [],
    inconclusive: isUnrepeatable ? [UNREPEATABLE] : ran ? [] : ["the budget was spent before this scenario"],
    untried: [],
    missed: [],
    beyondDepth: 0,
    ...searched,
  };
}

/** Each scenario gets an even share of what is left of the budget. */
export async function exploreAll(
  scenarios: readonly Scenario[],
  budget: number,
  options: ExploreOptions & { onStart(scenario: Scenario): void; onScenario(explored: Explored): void },
): Promise<{ verdict: Verdict; runs: number; scenarios: Explored[] }> {
  checkOptions({ ...options.run, jobs: options.jobs });
  readEach(scenarios, (scenario) => agentsFor(scenario, options.run));
  openFindings(options.out);
  const all: Explored[] = [];
  let runs = 0;
  for (const [index, scenario] of scenarios.entries()) {
    options.onStart(scenario);
    const explored = await exploreScenario(
      scenario,
      Math.ceil((budget - runs) / (scenarios.length - index)),
      options,
    );
    runs += explored.runs;
    all.push(explored);
    options.onScenario(explored);
  }
  return { verdict: verdictOfRuns(all, 1), runs, scenarios: all };
}
