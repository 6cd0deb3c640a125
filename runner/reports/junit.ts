import type { ScenarioResult, SuiteResult } from "../run/suite.ts";
import { describeRate, matrixLines } from "./repeats.ts";
import { judgementLines } from "./terminal.ts";
import { type Paint, printable } from "./text.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const plain: Paint = (_style, text) => text;

/** XML 1.0 has no way to write most control characters, or half of a surrogate pair. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");
}

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const listed = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${listed.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

function secondsOf(scenarios: readonly ScenarioResult[]): string {
  return (scenarios.flatMap(({ runs }) => runs).reduce((sum, run) => sum + run.durationMs, 0) / 1000).toFixed(
    3,
  );
}

function testCase(scenario: ScenarioResult): string {
  const { name, file, verdict, runs, passRate, seeds } = scenario;
  const shown = runs.find((run) => run.verdict === verdict);
  const parts: string[] = [];
  if (shown && verdict !== "passed") {
    const failed = shown.assertions.filter(({ passed }) => !passed).map((assertion) => assertion.name);
    const message = (verdict === "failed" ? failed : shown.incomplete).join("; ");
    const lines = [...judgementLines(shown, plain), `evidence: ${shown.dir}`];
    parts.push(
      element(
        verdict === "failed" ? "failure" : "error",
        { type: verdict, message },
        escaped(lines.join("\n")),
      ),
    );
  }
  const warnings = [...new Set(runs.flatMap((run) => run.warnings))];
  const said = [
    ...(passRate ? [describeRate(passRate, runs.length)] : []),
    ...(seeds ? matrixLines(seeds, runs, plain) : []),
    ...warnings.map((one) => `warning: ${one}`),
  ];
  if (said.length > 0) parts.push(element("system-out", {}, escaped(said.join("\n"))));
  return element("testcase", { name, classname: file, file, time: secondsOf([scenario]) }, parts.join(""));
}

/** One test case a scenario. An incomplete one is an `error`, so that CI does not show it green. */
export function toJUnit({ scenarios }: SuiteResult): string {
  const totals = {
    name: "faultgate",
    tests: scenarios.length,
    failures: scenarios.filter(({ verdict }) => verdict === "failed").length,
    errors: scenarios.filter(({ verdict }) => verdict === "incomplete").length,
    time: secondsOf(scenarios),
  };
  const suite = element(
    "testsuite",
    totals,
    `\n${scenarios.map((scenario) => `    ${testCase(scenario)}\n`).join("")}  `,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n  ${suite}\n`)}\n`;
}
