import type { Verdict } from "../verdict/judge.ts";

/** The normal quantile for a two-sided 95% interval. */
const Z = 1.959964;

export interface PassRate {
  passed: number;
  /** The number of runs that passed or failed. An incomplete one says nothing about the agent. */
  judged: number;
  rate: number;
  /** Wilson's 95% interval, which holds up for few runs and for rates of 0 and 1. */
  interval: [low: number, high: number];
  /** pass^k: the chance that k runs all pass. */
  passK: { k: number; chance: number }[];
}

function wilsonInterval(rate: number, runs: number): PassRate["interval"] {
  const weight = Z ** 2 / runs;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4) / (1 + weight);
  return [rate === 0 ? 0 : centre - margin, rate === 1 ? 1 : centre + margin];
}

/** Computes C(passed, k) / C(runs, k), because the rate to the power of k would overestimate the chance. */
function chanceThatAllPass(k: number, passed: number, runs: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (runs - drawn);
  return chance;
}

/** Gives nothing unless at least two runs were judged. */
export function passRateOf(runs: readonly { verdict: Verdict }[]): PassRate | undefined {
  const judged = runs.filter(({ verdict }) => verdict !== "incomplete").length;
  if (judged < 2) return undefined;
  const passed = runs.filter(({ verdict }) => verdict === "passed").length;
  const rate = passed / judged;
  const sizes = [...[2, 4, 8].filter((k) => k < judged), judged];
  const passK = sizes.map((k) => ({ k, chance: chanceThatAllPass(k, passed, judged) }));
  return { passed, judged, rate, interval: wilsonInterval(rate, judged), passK };
}
