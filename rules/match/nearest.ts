import { distance } from "fastest-levenshtein";

/** The same for `retryAfter` and `retry_after`. */
export function spelling(key: string): string {
  return key.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

/** An agent can send megabytes for a name. */
const LONGEST_NAME = 200;

function gap(name: string, candidate: string): number {
  const [a, b] = [spelling(name.slice(0, LONGEST_NAME)), spelling(candidate)];
  const swapped =
    a.length === b.length && [...a].sort().join() === [...b].sort().join() && distance(a, b) === 2;
  if (swapped) return 1;
  const oneHoldsTheOther = Math.min(a.length, b.length) >= 3 && (a.includes(b) || b.includes(a));
  return oneHoldsTheOther ? Math.min(distance(a, b), 2.5) : distance(a, b);
}

export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  return [...candidates].sort((a, b) => gap(name, a) - gap(name, b))[0];
}

/** The candidate that `name` is most likely a slip of the fingers for, if any is that close. */
export function likelyTypoOf(name: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(name, candidates);
  return best !== undefined && gap(name, best) <= (name.length > 7 ? 2 : 1) ? best : undefined;
}

/** `unknown key "asert". Did you mean "assert"?`, with the whole list when the guess is a long shot. */
export function unknownName(what: string, name: string, candidates: Iterable<string>): string {
  const known = [...new Set(candidates)];
  const start = `unknown ${what} ${JSON.stringify(name)}.`;
  const best = nearest(name, known);
  if (best === undefined) return `${start} There are none here.`;
  const listed = !likelyTypoOf(name, known) && known.length > 1 && known.length <= 24;
  return `${start} Did you mean "${best}"?${listed ? ` Known: ${known.join(", ")}.` : ""}`;
}
