// Several runs of one scenario are summed up as a pass rate and a matrix of assertions by seed.
import { assertionTable } from "../evidence/assertion-table.ts";
import type { PassRate } from "../evidence/pass-rate.ts";
import type { RunResult } from "../run/run.ts";
import { oneLine } from "./phrases.ts";
import { formatCount, type Paint } from "./text.ts";

export function countPasses(runs: readonly RunResult[]): number {
  return runs.filter(({ verdict }) => verdict === "passed").length;
}

export function totalSeconds(runs: readonly RunResult[]): number {
  return runs.reduce((sum, run) => sum + run.durationMs, 0) / 1000;
}

/** Rounding must not turn "nearly always" into "always", or "seldom" into "never". */
function percent(share: number): string {
  const rounded = Math.round(share * 100);
  if (rounded === 100 && share < 1) return ">99%";
  return rounded === 0 && share > 0 ? "<1%" : `${rounded}%`;
}

export function describeRate({ judged, rate, interval, passK }: PassRate, runs: number): string {
  const chances = passK.map(({ k, chance }) => `pass^${k} ${percent(chance)}`).join(", ");
  const leftOut = runs > judged ? `; ${formatCount(runs - judged, "incomplete run")} left out` : "";
  return `pass rate ${percent(rate)} (95% interval ${interval.map(percent).join(" to ")}); ${chances}${leftOut}`;
}

/** Sums up the results of one seed, in which `undefined` stands for an incomplete run. */
function mark(results: readonly (boolean | undefined)[], paint: Paint): string {
  if (results.includes(false)) return results.includes(true) ? paint("yellow", "~") : paint("red", "✗");
  return results.includes(undefined) ? paint("yellow", "?") : paint("green", "✓");
}

/** Draws a row for each assertion and a column for each seed, then lists the seeds that did not pass. */
export function matrixLines(seeds: readonly string[], runs: readonly RunResult[], paint: Paint): string[] {
  const width = String(seeds.length).length;
  const rows = assertionTable(runs).map(({ name, passed }) => {
    const results = runs.map(({ verdict }, index) =>
      verdict === "incomplete" ? undefined : (passed[index] ?? true),
    );
    const cells = seeds.map((seed) => {
      const ofSeed = results.filter((_result, index) => runs[index]?.seed === seed);
      return " ".repeat(width - 1) + mark(ofSeed, paint);
    });
    const passes = String(results.filter(Boolean).length).padStart(String(runs.length).length);
    return `       ${cells.join(" ")}  ${passes}/${runs.length} ${oneLine(name)}`;
  });
  const numbers = seeds.map((_seed, index) => String(index + 1).padStart(width));
  const legend = seeds.flatMap((seed, index) => {
    const verdicts = new Set(runs.filter((run) => run.seed === seed).map(({ verdict }) => verdict));
    const isClean = verdicts.size === 1 && verdicts.has("passed");
    // The first seed is always listed, since the others are derived from it.
    return isClean && index > 0 ? [] : `  seed ${numbers[index]} is ${seed}: ${[...verdicts].join(" and ")}`;
  });
  return [paint("dim", `  seed ${numbers.join(" ")}`), ...rows, ...legend.map((line) => paint("dim", line))];
}
