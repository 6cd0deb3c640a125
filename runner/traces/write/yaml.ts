// The scenario as YAML for a person to read and edit.
import { Document, isCollection, isPair, isScalar, type Node, Scalar, visit, YAMLSeq } from "yaml";
import type { Fields } from "../../../world/journal/entry.ts";
import { printable } from "../../reports/text.ts";
import type { Starters } from "./assertions.ts";
import { CUSTOM } from "../timeline/routing.ts";
import type { Remarked } from "../trace.ts";

export interface Draft extends Starters {
  format: string;
  isRedacted: boolean;
  notes: string[];
  seed: Fields;
  turns: Remarked[];
  faults: Remarked[];
}

const ONE_LINE = 110;
/** Some YAML readers end a line, and with it a comment, at these. */
const UNSEEN = /[\u2028\u2029\ufeff]/g;

function spelledOut(text: string): string {
  return printable(text).replace(UNSEEN, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}

export function oneLine(text: string): string {
  return spelledOut(text).replace(/\s+/g, " ").slice(0, 300);
}

function comment(...lines: string[]): string {
  return lines.map((line) => ` ${spelledOut(line)}`).join("\n");
}

function fitsOneLine(node: Node): boolean {
  const json = JSON.stringify(node);
  return json.length <= ONE_LINE && !json.includes("\\n");
}

function layOut(document: Document): void {
  visit(document, (_key, node, path) => {
    // Only in double quotes is an escape the character that it stands for.
    if (isScalar(node) && typeof node.value === "string" && spelledOut(node.value) !== node.value)
      node.type = Scalar.QUOTE_DOUBLE;
    // The sections, and each service's seed, stay open for more to be added.
    const isInside = path.filter(isCollection).length >= (path.some(isSeedPair) ? 3 : 2);
    const isTable = node instanceof YAMLSeq && node.items.some(isCollection);
    if (isCollection(node) && isInside && !isTable && fitsOneLine(node)) node.flow = true;
  });
}

function isSeedPair(node: unknown): boolean {
  return isPair(node) && isScalar(node.key) && node.key.value === "seed";
}

/** `spelledOut` runs last, since the library leaves some control characters as they are. */
function section(key: string, value: unknown, remarks: readonly (string | undefined)[] = []): string {
  const document = new Document({ [key]: value }, { aliasDuplicateObjects: false });
  const list = document.get(key);
  for (const [index, item] of list instanceof YAMLSeq ? list.items.entries() : []) {
    const remark = remarks[index];
    if (remark && isCollection(item)) item.commentBefore = comment(...remark.split("\n"));
  }
  layOut(document);
  return spelledOut(document.toString({ lineWidth: 0 }));
}

function listSection(key: string, items: readonly Remarked[]): string {
  if (items.length === 0) return "";
  return section(
    key,
    items.map(({ value }) => value),
    items.map(({ remark }) => remark),
  );
}

function comments(lines: readonly string[], indent = ""): string {
  return lines.map((line) => `${indent}# ${line}\n`).join("");
}

function heading({ format, isRedacted, notes }: Draft): string {
  return comments([
    `Made by \`faultgate from-trace\` from a trace in ${format} format. Credentials were dropped.`,
    isRedacted
      ? "Personal data was replaced where it was recognised. Read this file before you share it."
      : "Personal data was kept.",
    ...(notes.length > 0 ? ["Notes:", ...notes.map((note) => `  - ${note}`)] : []),
  ]);
}

function rightOutcome({ suggestions }: Draft): string {
  const example = suggestions.length > 0 ? suggestions : [{ agent_output: "what the agent should say" }];
  const lead = suggestions.length > 0 ? "The trace also had these writes:" : "For example:";
  const [, ...items] = section("assert", example).trimEnd().split("\n");
  return comments(
    [`TODO: assert the right outcome here. ${lead}`, ...items.map((line) => line.slice(2))],
    "  ",
  );
}

export function pageOf(draft: Draft): string {
  const { doubled, seed, turns, faults, assertions } = draft;
  const canned = [
    "Custom tools and routes give the trace's answers in order, whatever they are asked. `write` is a guess.",
    "If your agent reads back what it wrote, back them with a `collection` instead.",
  ];
  const parts = [
    heading(draft) + section("name", doubled ? `${doubled} is not doubled` : "the incident does not recur"),
    Object.keys(seed).length > 0 ? comments(CUSTOM in seed ? canned : []) + section("seed", seed) : "",
    listSection("turns", turns),
    listSection("faults", faults),
    (listSection("assert", assertions) || "assert:\n") + rightOutcome(draft),
  ];
  return parts.filter((part) => part !== "").join("\n");
}
