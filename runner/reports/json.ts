import type { RunResult } from "../run/run.ts";
import type { SuiteResult } from "../run/suite.ts";
import { printable } from "./text.ts";

/** JSON leaves some control characters as they are. Spelled out, they parse the same and cannot drive a terminal. */
export function jsonText(value: unknown): string {
  return printable(JSON.stringify(value, null, 2));
}

export function listedRun(run: RunResult): Omit<RunResult, "durationMs"> {
  const { verdict, seed, dir, assertions, incomplete, warnings } = run;
  return { verdict, seed, dir, assertions, incomplete, warnings };
}

/** What `run --json` prints. Programs read this, so it names each key. */
export function toJson({ verdict, scenarios }: SuiteResult): string {
  const listed = scenarios.map(({ name, file, verdict: outcome, runs }) => ({
    name,
    file,
    verdict: outcome,
    runs: runs.map(listedRun),
  }));
  return jsonText({ verdict, scenarios: listed });
}
