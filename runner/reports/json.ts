import type { SuiteResult } from "../suite.ts";

/** What `run --json` prints. Programs read this, so it names each key. */
export function toJson({ verdict, scenarios }: SuiteResult): string {
  const listed = scenarios.map(({ name, file, verdict: outcome, runs }) => ({
    name,
    file,
    verdict: outcome,
    runs: runs.map((run) => ({
      verdict: run.verdict,
      seed: run.seed,
      dir: run.dir,
      assertions: run.assertions,
      incomplete: run.incomplete,
      warnings: run.warnings,
    })),
  }));
  return JSON.stringify({ verdict, scenarios: listed }, null, 2);
}
