import { describeTiming } from "../clock/timing.ts";
import type { RunResult } from "../run/run.ts";
import type { ScenarioResult, SuiteResult } from "../run/suite.ts";
import type { Judgement, Verdict } from "../verdict/judge.ts";
import { shortenPath } from "./phrases.ts";
import { countPasses, describeRate, matrixLines, totalSeconds } from "./repeats.ts";
import { escapeControls, formatCount, indent, type Paint } from "./text.ts";

const BADGES = {
  passed: ["green", "PASS"],
  failed: ["red", "FAIL"],
  incomplete: ["yellow", "INCOMPLETE"],
} as const;

export function badge(verdict: Verdict, paint: Paint): string {
  const [style, word] = BADGES[verdict];
  return paint("bold", paint(style, word));
}

export function warningLines(warnings: Iterable<string>, paint: Paint): string[] {
  return [...warnings].map((warning) => `  ${paint("yellow", "warning:")} ${escapeControls(warning)}`);
}

/** Lists what went wrong, and with `all` the assertions that held too. */
export function judgementLines({ assertions, incomplete }: Judgement, paint: Paint, all = false): string[] {
  return [
    ...incomplete.map((reason) => `  ${paint("yellow", "?")} ${indent(reason, 4).trimStart()}`),
    ...assertions.flatMap(({ name, passed, detail }) => {
      if (passed) return all ? [`  ${paint("green", "✓")} ${escapeControls(name)}`] : [];
      return [`  ${paint("red", "✗")} ${escapeControls(name)}`, indent(detail, 6)];
    }),
  ];
}

/** `position` is the scenario's place in a long suite, such as "12/200". */
export function formatScenario(
  { name, file, verdict, runs, passRate, seeds }: ScenarioResult,
  paint: Paint,
  position?: string,
): string {
  const seconds = totalSeconds(runs).toFixed(1);
  const rate = runs.length > 1 ? `${countPasses(runs)} of ${runs.length} runs passed, ` : "";
  const shown = runs.find((run) => run.verdict === verdict) as RunResult;
  const { timing } = shown;
  const start = position === undefined ? "" : `${paint("dim", `[${position}]`)} `;
  const lines = [
    `${start}${badge(verdict, paint)} ${escapeControls(name)} ${paint("dim", `(${rate}${seconds} s)`)}`,
    ...(timing.reason || timing.skippedMs >= 1000
      ? [paint("dim", escapeControls(`  ${describeTiming(timing)}`))]
      : []),
    ...(passRate ? [`  ${describeRate(passRate, runs.length)}`] : []),
    ...(seeds ? matrixLines(seeds, runs, paint) : []),
    ...judgementLines(shown, paint),
    ...warningLines(new Set(runs.flatMap((run) => run.warnings)), paint),
  ];
  if (verdict !== "passed") {
    lines.push(
      paint("dim", indent(`scenario: ${shortenPath(file)}\nevidence: ${shortenPath(shown.dir)}`, 2)),
      "",
    );
  }
  return lines.join("\n");
}

export function formatTotals({ scenarios }: SuiteResult, paint: Paint): string {
  const counts = (["passed", "failed", "incomplete"] as const).flatMap((verdict) => {
    const count = scenarios.filter((scenario) => scenario.verdict === verdict).length;
    return count > 0 ? [paint(BADGES[verdict][0], `${count} ${verdict}`)] : [];
  });
  return `${formatCount(scenarios.length, "scenario")}: ${counts.join(", ")}`;
}
