import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

const markdownIn = (dir, recursive) =>
  readdirSync(join(ROOT, dir), { recursive })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(dir, name));

export const pages = [
  ...markdownIn(".", false),
  ...markdownIn("docs", true),
  ...markdownIn("scenarios", true),
];
export const read = (page) => readFileSync(join(ROOT, page), "utf8");

/** Lists a page's code blocks, including those that are indented in a list. */
export function fences(page) {
  return [...read(page).matchAll(/^( *)(`{3,}|~{3,}) *(\w*)[^\n]*\n(.*?)^\1\2$/gms)].map(
    ([, indent, , language, text]) => ({ language, text: text.replace(new RegExp(`^${indent}`, "gm"), "") }),
  );
}

export const blocks = (page, language) =>
  fences(page).flatMap((fence) => (fence.language === language ? [fence.text] : []));

const yaml = pages.flatMap((page) => blocks(page, "yaml").map((text) => [page, text]));
const isWorkflow = ([, text]) => /^jobs:/m.test(text);

/** Each YAML block is either a workflow or a scenario, and is listed as `[page, text]`. */
export const shownWorkflows = yaml.filter(isWorkflow);
export const shownScenarios = yaml.filter((block) => !isWorkflow(block));
