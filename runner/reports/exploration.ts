// Formats the progress and the results of `faultgate explore` for a terminal.
import { formatList } from "../../rules/checks/check.ts";
import { describeRule } from "../../rules/faults/rule.ts";
import type { Exploration, Finding } from "../explore/explore.ts";
import { describeInjections } from "../explore/injections.ts";
import type { Trial, TrialPurpose } from "../explore/search.ts";
import { shortenPath } from "./phrases.ts";
import { badge, judgementLines, warningLines } from "./terminal.ts";
import { escapeControls, formatCount, indent, type Paint } from "./text.ts";

const MARKS = {
  survived: ["green", "✓"],
  broke: ["red", "✗"],
  missed: ["dim", "-"],
  incomplete: ["yellow", "?"],
} as const;

const PURPOSE_LABELS = { try: "", confirm: "again: ", shrink: "fewer: " };

export function formatTrial(trial: Trial, purpose: TrialPurpose, waiting: number, paint: Paint): string {
  const [style, mark] = MARKS[trial.outcome];
  const progress = paint("dim", `(${waiting} waiting)`);
  const faults = escapeControls(describeInjections(trial.injections));
  return `  ${paint(style, mark)} ${PURPOSE_LABELS[purpose]}${faults} ${progress}`;
}

function formatFinding(finding: Finding, index: number, paint: Paint): string[] {
  const { cause, remedy, caveat, faults, failed, alike, file, dir } = finding;
  const notes = [
    `fault: ${faults.map(describeRule).join(", then ")}`,
    ...alike.map((other) => `also: ${other}`),
    `scenario: ${shortenPath(file)}`,
    `evidence: ${shortenPath(dir)}`,
  ];
  const [first] = failed;
  return [
    "",
    `  ${paint("bold", `${index + 1}. ${escapeControls(cause)}`)}`,
    ...(caveat ? [paint("yellow", indent(caveat, 5))] : []),
    indent(remedy, 5),
    ...(first ? [`     ${paint("red", "✗")} ${escapeControls(first.name)}`, indent(first.detail, 9)] : []),
    paint("dim", indent(notes.join("\n"), 5)),
  ];
}

function formatRemaining(
  { inconclusive, untried, missed, beyondDepth }: Exploration,
  depth: number,
): string[] {
  const points = `${formatCount(beyondDepth, "point")} on retry paths ${beyondDepth === 1 ? "needs" : "need"}`;
  return [
    inconclusive.length > 0 && formatList("Not settled:", inconclusive),
    missed.length > 0 && formatList("The agent never came to these:", missed),
    untried.length > 0 &&
      formatList(`The budget left ${untried.length} untried. Raise --budget for:`, untried),
    beyondDepth > 0 && depth === 1 && `${points} a second fault: try --depth 2.`,
  ].flatMap((text) => (text ? ["", indent(text, 2)] : []));
}

export function formatExploration(exploration: Exploration, depth: number, paint: Paint): string {
  const { name, verdict, runs, clean, findings, survived } = exploration;
  const headline = `${badge(verdict, paint)} ${escapeControls(name)}`;
  if (clean && clean.verdict !== "passed")
    return [
      `${headline}: it must pass without faults before it can be explored`,
      ...exploration.inconclusive.map((reason) => indent(reason, 2)),
      ...judgementLines(clean, paint),
      ...warningLines(clean.warnings, paint),
      paint("dim", indent(`evidence: ${shortenPath(clean.dir)}`, 2)),
    ].join("\n");
  return [
    `${headline}: ${formatCount(findings.length, "finding")} in ${formatCount(runs, "run")}; the agent survived ${survived}`,
    ...warningLines(clean?.warnings ?? [], paint),
    ...findings.flatMap((finding, index) => formatFinding(finding, index, paint)),
    ...formatRemaining(exploration, depth),
  ].join("\n");
}
