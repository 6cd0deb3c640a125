// Suggests the name that a user probably meant.
import { distance } from "fastest-levenshtein";

/** Gives a key in snake case, so that `retryAfter` and `retry_after` compare equal. */
export function toSnakeCase(key: string): string {
  return key.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

/** Only this much of a name is compared, because an agent can send megabytes for one. */
const MAX_NAME_LENGTH = 200;

function typoDistance(name: string, candidate: string): number {
  const [a, b] = [toSnakeCase(name.slice(0, MAX_NAME_LENGTH)), toSnakeCase(candidate)];
  const edits = distance(a, b);
  const isTransposition = edits === 2 && [...a].sort().join() === [...b].sort().join();
  if (isTransposition) return 1;
  const isSubstring = Math.min(a.length, b.length) >= 3 && (a.includes(b) || b.includes(a));
  return isSubstring ? Math.min(edits, 2.5) : edits;
}

export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  return [...candidates].sort((a, b) => typoDistance(name, a) - typoDistance(name, b))[0];
}

/** Gives the nearest candidate, if it is close enough for `name` to be a typo of it. */
export function likelyTypoOf(name: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(name, candidates);
  return best !== undefined && typoDistance(name, best) <= (name.length > 7 ? 2 : 1) ? best : undefined;
}

/** Formats `unknown key "asert". Did you mean "assert"?`, and lists the candidates if the guess is a poor one. */
export function describeUnknownName(what: string, name: string, candidates: Iterable<string>): string {
  const known = [...new Set(candidates)];
  const start = `unknown ${what} ${JSON.stringify(name)}.`;
  const best = nearest(name, known);
  if (best === undefined) return `${start} There are none here.`;
  const showsAll = !likelyTypoOf(name, known) && known.length > 1 && known.length <= 24;
  return `${start} Did you mean "${best}"?${showsAll ? ` Known: ${known.join(", ")}.` : ""}`;
}
