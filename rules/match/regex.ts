// A user's regular expression, which may backtrack for years on what an agent wrote.
import { LimitError } from "../../world/failure.ts";
import { beforeDeadline } from "./deadline.ts";

const ALLOWED_MS = 2000;
/** A test that is quicker than this is not counted, so that a long journal is no reason to run out of time. */
const SLOW_MS = 100;
const FEW_STEPS = 1e7;

/** By slow tests since the event loop last turned. Many texts that each stay just in time would hang a run too. */
let spentMs = 0;

/** An upper bound on the ways to try a pattern. A deadline takes a thread, which most tests need not pay for. */
function mostSteps({ source }: RegExp, { length }: string): number {
  if (/\)[*+{]|\\q\{|\\p\{/.test(source)) return Number.POSITIVE_INFINITY;
  const repeats = source.match(/[*+{]|\\[1-9k]/g)?.length ?? 0;
  const choices = source.match(/[?|]/g)?.length ?? 0;
  return (length + 1) ** (repeats + 1) * 2 ** choices;
}

function spend(ms: number): void {
  if (ms < SLOW_MS) return;
  if (spentMs === 0)
    setImmediate(() => {
      spentMs = 0;
    });
  spentMs += ms;
}

function tried(regex: RegExp, text: string): boolean | undefined {
  try {
    return beforeDeadline(ALLOWED_MS - spentMs, () => regex.test(text));
  } catch (error) {
    // The engine ran out of room to backtrack in.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** `regex.test(text)`, or a `LimitError` that names the pattern. */
export function fitsRegex(text: string, regex: RegExp): boolean {
  if (mostSteps(regex, text) <= FEW_STEPS) return regex.test(text);
  const started = performance.now();
  const fits = tried(regex, text);
  if (fits !== undefined) {
    spend(performance.now() - started);
    return fits;
  }
  throw new LimitError(
    `the pattern ${regex} did not finish within faultgate's limit of ${ALLOWED_MS / 1000} s, on a text of ${text.length} characters. Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause.`,
  );
}
