// Writing a finding as a scenario that fails until the bug is fixed.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Document, isCollection, visit } from "yaml";
import { slugOf } from "../evidence/run-folder.ts";
import { UsageError } from "../scenario/input.ts";
import { asSavedIn } from "../scenario/saved.ts";
import type { Scenario } from "../scenario/scenario.ts";

const USUAL: Record<string, unknown> = { tags: [], repeat: 1, min_pass_rate: 1, egress: { allow: [] } };
const ORDER = ["name", "description", "agent", "agents", "seed", "turns", "faults", "assert"];
const LINE = 110;

function asYaml(scenario: object): string {
  const place = (key: string): number =>
    ORDER.includes(key) ? ORDER.indexOf(key) : ORDER.indexOf("seed") - 0.5;
  const keys = Object.entries(JSON.parse(JSON.stringify(scenario)))
    .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(USUAL[key]))
    .sort(([a], [b]) => place(a) - place(b));
  const document = new Document(Object.fromEntries(keys));
  visit(document, (_key, node, path) => {
    // Short things go on one line, apart from the scenario's own keys and their lists.
    if (isCollection(node) && path.length > 3)
      node.flow = JSON.stringify(node).length < LINE - 4 * path.length;
  });
  return document.toString({ lineWidth: LINE });
}

/** Before any agent starts, so that a folder which cannot be written costs no runs. */
export function openFindings(out: string): void {
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    throw new UsageError(
      `cannot write findings in ${out}: ${(error as Error).message}. Name another folder with --out.`,
    );
  }
}

/** Gives the file. One that is there already may have been edited, so it is never replaced. */
export function keep(out: string, label: string, scenario: Scenario): string {
  const text = asYaml(asSavedIn(resolve(out), scenario));
  for (let copy = 1; ; copy++) {
    const file = join(out, `${slugOf(label, 80)}${copy > 1 ? `-${copy}` : ""}.yaml`);
    if (!existsSync(file)) writeFileSync(file, text);
    if (readFileSync(file, "utf8") === text) return file;
  }
}
