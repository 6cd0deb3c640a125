// A suite's summary in GitHub's Markdown, for a job summary or a comment.
import type { ScenarioResult, SuiteResult } from "../run/suite.ts";
import { oneLine } from "./phrases.ts";
import { formatScenario, formatTotals } from "./terminal.ts";
import { type Paint, printable } from "./text.ts";

const MARKS = { failed: "❌", incomplete: "⚠️", passed: "✅" } as const;

// GitHub drops a summary of more than 1 MiB. These stay below that even at three bytes a character.
const MOST_ROWS = 300;
const LONGEST_NAME = 200;
const MOST_DETAILS = 20;
const LONGEST_DETAIL = 4000;

const plain: Paint = (_style, text) => text;

function cut(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}

/** Any punctuation mark may be escaped, and is then only itself. */
function inline(text: string): string {
  return cut(oneLine(text), LONGEST_NAME).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** What an agent wrote appears only in here, behind a fence that is longer than any in the text. */
function fenced(text: string): string {
  const shown = cut(printable(text).trimEnd(), LONGEST_DETAIL);
  const fence = "`".repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${shown}\n${fence}`;
}

function row({ name, verdict, runs }: ScenarioResult): string {
  const passes = runs.filter((run) => run.verdict === "passed").length;
  return `| ${MARKS[verdict]} ${verdict} | ${inline(name)} | ${passes} of ${runs.length} |`;
}

function needsTelling({ runs }: ScenarioResult): boolean {
  return runs.some(({ verdict, warnings }) => verdict !== "passed" || warnings.length > 0);
}

function leftOut(all: readonly unknown[], shown: number, what: string): string[] {
  return all.length > shown ? [`${what} of ${all.length - shown} more are left out.`] : [];
}

export function toMarkdown(suite: SuiteResult): string {
  const worstFirst = Object.keys(MARKS).flatMap((verdict) =>
    suite.scenarios.filter((scenario) => scenario.verdict === verdict),
  );
  const told = worstFirst.filter(needsTelling);
  const head = ["| Verdict | Scenario | Runs passed |", "|---|---|---|"];
  const parts = [
    `## ${MARKS[suite.verdict]} faultgate: ${formatTotals(suite, plain)}`,
    [...head, ...worstFirst.slice(0, MOST_ROWS).map(row)].join("\n"),
    ...leftOut(worstFirst, MOST_ROWS, "The rows"),
    ...told.slice(0, MOST_DETAILS).map((scenario) => fenced(formatScenario(scenario, plain))),
    ...leftOut(told, MOST_DETAILS, "The details"),
  ];
  return `${parts.join("\n\n")}\n`;
}
