// JSON is measured before it is parsed: a few megabytes of brackets would take the heap, and then the stack.
import { pastLimit } from "../../world/failure.ts";

const MAX_DEPTH = 128;
const MAX_VALUES = 1_000_000;

/** Where the string that opens at `start` closes. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end > 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === "\\") before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** Throws a `LimitError`. Whether the text is JSON at all is left to the parser. */
export function checkJsonLimits(text: string, mostValues = MAX_VALUES): void {
  if (text.length <= MAX_DEPTH || !/^\s*[[{]/.test(text)) return;
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = endOfString(text, at);
    else if (mark === "]" || mark === "}") depth--;
    else if (mark === "[" || mark === "{" || mark === ",") {
      if (mark !== "," && ++depth > MAX_DEPTH) throw pastLimit("the JSON has more levels", MAX_DEPTH);
      if (++values > mostValues) throw pastLimit("the JSON has more values", mostValues);
    }
  }
}

/** Nothing if the text is not JSON. */
export function jsonWithinLimits(text: string): unknown {
  checkJsonLimits(text);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
