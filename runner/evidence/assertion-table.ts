import type { AssertionResult } from "../verdict/judge.ts";

interface AssertionRow {
  name: string;
  /** One result for each run. It is missing where a run lacks the assertion, as built-in ones appear only on failure. */
  passed: (boolean | undefined)[];
}

/** Lines up the assertions of several runs by name. Those that share a name go by their order. */
export function assertionTable(runs: readonly { assertions: readonly AssertionResult[] }[]): AssertionRow[] {
  const rows = new Map<string, AssertionRow>();
  for (const [column, { assertions }] of runs.entries()) {
    const seen = new Map<string, number>();
    for (const { name, passed } of assertions) {
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${seen.get(name)} ${name}`;
      const row = rows.get(key) ?? { name, passed: runs.map((): boolean | undefined => undefined) };
      row.passed[column] = passed;
      rows.set(key, row);
    }
  }
  return [...rows.values()];
}
