import { relative } from "node:path";
import { printable } from "./text.ts";

/** Text from outside, which cannot then pass for a line of ours. */
export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

/** A path from the current folder, if it is inside that. */
export function nearby(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith("..") ? path : short || ".";
}
