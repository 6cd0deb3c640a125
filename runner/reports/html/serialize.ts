import { printable } from "../text.ts";

/** An upload or a long transcript would make the page slow. The journal has all of it. */
const LONGEST_TEXT = 10_000;

function tidied(_key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  const rest = value.length - LONGEST_TEXT;
  const kept = rest > 0 ? `${value.slice(0, LONGEST_TEXT)}… and ${rest} more characters` : value;
  return printable(kept.replaceAll("\r\n", "\n"));
}

/** JSON that cannot end the element which holds it, with control and direction characters spelled out. */
export function serialize(data: unknown): string {
  return JSON.stringify(data, tidied).replaceAll("<", "\\u003c");
}
