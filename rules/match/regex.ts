// Runs a user's regular expression under a time limit, since it may backtrack for years on what an agent wrote.
import { LimitError } from "../../world/failure.ts";
import { runWithDeadline } from "./deadline.ts";

const MAX_MS = 2000;
/** A test that is quicker than this is not counted, so that a long journal is no reason to run out of time. */
const SLOW_MS = 100;
const MAX_UNTIMED_STEPS = 1e7;

/** The time that slow tests took in this turn of the event loop. Many that each finish just in time hang a run too. */
let spentMs = 0;

/** Bounds the steps that a test can take. A deadline costs a thread, so only a test that may be slow gets one. */
function maxSteps({ source }: RegExp, { length }: string): number {
  if (/\)[*+{]|\\q\{|\\p\{/.test(source)) return Number.POSITIVE_INFINITY;
  const repeats = source.match(/[*+{]|\\[1-9k]/g)?.length ?? 0;
  const choices = source.match(/[?|]/g)?.length ?? 0;
  return (length + 1) ** (repeats + 1) * 2 ** choices;
}

function recordTime(ms: number): void {
  if (ms < SLOW_MS) return;
  if (spentMs === 0)
    setImmediate(() => {
      spentMs = 0;
    });
  spentMs += ms;
}

function testInTime(regex: RegExp, text: string): boolean | undefined {
  try {
    return runWithDeadline(MAX_MS - spentMs, () => regex.test(text));
  } catch (error) {
    // The engine ran out of room to backtrack in.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Tests the text, and throws a `LimitError` that names the pattern if that takes too long. */
export function fitsRegex(text: string, regex: RegExp): boolean {
  if (maxSteps(regex, text) <= MAX_UNTIMED_STEPS) return regex.test(text);
  const started = performance.now();
  const fits = testInTime(regex, text);
  if (fits === undefined)
    throw new LimitError(
      `the pattern ${regex} did not finish within faultgate's limit of ${MAX_MS / 1000} s, on a text of ${text.length} characters. Simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause.`,
    );
  recordTime(performance.now() - started);
  return fits;
}
