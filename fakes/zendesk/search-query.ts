// Zendesk's search language. The syntax is documented; how terms combine is from memory, not verified.
import { unsupported } from "../../world/failure.ts";

export interface Term {
  /** Missing for free text. */
  key?: string;
  relation: ":" | "<" | ">" | "<=" | ">=";
  value: string;
  negated: boolean;
}

const KEYS =
  /^(type|status|priority|ticket_type|tags|subject|description|requester|assignee|submitter|group|organization|created|updated|external_id|name|email|role|phone|order_by|sort|custom_field_\d+)$/;
const KEYS_NOT_MODELLED =
  /^(solved|via|brand|cc|commenter|comment|due_date|fieldvalue|form|has_attachment|recipient|satisfaction|custom_status_id|user|notes|details|is_verified|is_suspended|(group|assignee|requester|organization|brand)_id)$/;
const TOKEN = /(-?)(?:([a-z_\d]+)(<=|>=|[:<>]))?(?:"([^"]*)"?|(\S+))/gi;

export function parseQuery(query: string): Term[] {
  return [...query.matchAll(TOKEN)].map(([whole, minus, name = "", relation, quoted, bare]) => {
    const key = name.toLowerCase();
    const negated = minus === "-";
    if (KEYS_NOT_MODELLED.test(key)) throw unsupported(`"${key}" in a Zendesk search`);
    if (KEYS.test(key))
      return { key, relation: relation as Term["relation"], value: quoted ?? bare ?? "", negated };
    // Anything else with a colon in it, such as a link, is text.
    return { relation: ":", value: name ? whole.slice(Number(negated)) : (quoted ?? bare ?? ""), negated };
  });
}

function wordsOf(text: string): string {
  return ` ${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join(" ") ?? ""
  } `;
}

/** Whole words in any case, and a word's start before a trailing `*`. */
export function hasWords(text: unknown, wanted: string): boolean {
  const phrase = wanted.endsWith("*") ? wordsOf(wanted).trimEnd() : wordsOf(wanted);
  return wordsOf(String(text ?? "")).includes(phrase);
}

/** Whether a point stands in the relation to the span from `start` to just before `end`. */
export function relates(point: number, relation: Term["relation"], start: number, end: number): boolean {
  if (relation === "<") return point < start;
  if (relation === "<=") return point < end;
  if (relation === ">") return point >= end;
  return relation === ">=" ? point >= start : point >= start && point < end;
}

const DAY_MS = 86_400_000;
const MS_IN: Record<string, number> = {
  minute: 60_000,
  hour: 3_600_000,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 30 * DAY_MS,
  year: 365 * DAY_MS,
};

/** A date stands for its whole day, and `24hours` for that long ago. */
export function fitsTime(stamp: string, { relation, value }: Term, now: number): boolean {
  const [, amount, unit = ""] = /^(\d+)(minute|hour|day|week|month|year)s?$/i.exec(value) ?? [];
  const start = amount ? now - Number(amount) * (MS_IN[unit.toLowerCase()] ?? 0) : Date.parse(value);
  const length = /^\d{4}-\d\d-\d\d$/.test(value) ? DAY_MS : 1000;
  return relates(Date.parse(stamp), relation, start, start + length);
}
