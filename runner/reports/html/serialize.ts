import { escapeControls } from "../text.ts";

/** An upload or a long transcript would make the page slow. The journal has all of it. */
const MAX_TEXT_LENGTH = 10_000;

function sanitize(_key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  const rest = value.length - MAX_TEXT_LENGTH;
  const kept = rest > 0 ? `${value.slice(0, MAX_TEXT_LENGTH)}… and ${rest} more characters` : value;
  return escapeControls(kept.replaceAll("\r\n", "\n"));
}

/** Writes JSON that cannot end the element which holds it, with control characters spelled out. */
export function serialize(data: unknown): string {
  return JSON.stringify(data, sanitize).replaceAll("<", "\\u003c");
}
