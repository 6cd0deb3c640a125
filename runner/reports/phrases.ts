import { relative } from "node:path";
import { escapeControls } from "./text.ts";

/** Keeps outside text on one line, so that it cannot be mistaken for a line of the report. */
export function oneLine(text: string): string {
  return escapeControls(text).replaceAll("\n", "\\n");
}

/** Shortens a path that is inside the current folder to a relative one. */
export function shortenPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith("..") ? path : short || ".";
}

/** `null` stands for an assertion that a run does not have. */
export function describeResult(passed: boolean | null): string {
  if (passed === null) return "absent";
  return passed ? "passed" : "failed";
}
