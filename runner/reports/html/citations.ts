// Ties a failure to its entries. It reads the failure's own text, which is all that a saved receipt keeps.
import type { Prose, Row, StateStep } from "./model.ts";

export type Rows = ReadonlyMap<number, Row>;

/** A quoted value, whole or cut short, is passed over: the "#7" in a customer's "order #7" is no entry. */
const QUOTE_OR_NUMBER = /"(?:[^"\\\n]|\\.)*?(?:"|…(?=,| \(| →| from | got )|$)|(?<!\S)#(\d+)\b/gm;
const STATE_PATH = /(?<=^ *|: )[\w-]+(?:\.[^\s."]+)+(?= (?:does not|is|went from) )/gm;
const TURN = /(?<=^ *|^in |of )turn (\d+)\b/gm;
const ABOUT_OUTPUT = /the output was|expected output like/;

export function linked(text: string, rows: Rows): Prose {
  const prose: Prose = [];
  let done = 0;
  for (const { 0: whole, 1: digits, index } of text.matchAll(QUOTE_OR_NUMBER)) {
    if (digits === undefined || !rows.has(Number(digits))) continue;
    prose.push(text.slice(done, index), Number(digits));
    done = index + whole.length;
  }
  return [...prose, text.slice(done)];
}

function overlaps(one: string, other: string): boolean {
  return `${one}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${one}.`);
}

/** Whatever changed that part of the state, and the writes to its service that did not land. */
function behindPath(path: string, rows: readonly Row[], steps: readonly StateStep[]): number[] {
  const service = path.slice(0, path.indexOf(".") + 1);
  const writes = steps
    .filter(({ first, last }) => first === last)
    .filter(({ changes }) => changes.some((change) => overlaps(change.path, path)));
  const misses = rows.filter(({ landed, title }) => landed === false && title.startsWith(service));
  return [...writes.map(({ last }) => last), ...misses.map(({ seq }) => seq)];
}

/** For a failure that names no entry, but a state path, a turn, the output or a notice. */
function implied(detail: string, rows: readonly Row[], steps: readonly StateStep[]): number[] {
  const paths = [...detail.matchAll(STATE_PATH)].map(([path]) => path);
  const turns = [...detail.matchAll(TURN)].map(([, turn]) => Number(turn));
  const isAboutOutput = ABOUT_OUTPUT.test(detail);
  const mentioned = rows.filter(({ kind, turn = 0, text, truth, saw, notices }) => {
    if (notices.some(({ message }) => detail.includes(message))) return true;
    const isQuoted = truth?.tone === "bad" && text && detail.includes(text);
    if (kind === "delivery") return isAboutOutput || isQuoted || turns.includes(turn);
    return turns.includes(turn) && (kind === "turn" || saw?.tone === "bad");
  });
  return [...paths.flatMap((path) => behindPath(path, rows, steps)), ...mentioned.map(({ seq }) => seq)];
}

/** The entries behind a failure, in order, with the attempts that they repeat and the requests that they follow. */
export function citesOf(detail: string, rows: Rows, steps: readonly StateStep[]): number[] {
  const named = linked(detail, rows).filter((part) => typeof part === "number");
  const cites = new Set(named.length > 0 ? named : implied(detail, [...rows.values()], steps));
  for (const seq of cites) {
    const row = rows.get(seq);
    const cause = row?.kind === "late" ? row.of : row?.retryOf;
    if (cause !== undefined) cites.add(cause);
  }
  return [...cites].filter((seq) => rows.has(seq)).sort((a, b) => a - b);
}
