// Zendesk's search language. The syntax is documented; how terms combine is from memory, not verified.

import { unsupported } from "../../../world/failure.ts";
import type { Tx } from "../../../world/transaction.ts";
import { checkSearchLength } from "../../shared/search-limit.ts";

export interface Term {
  /** Missing for free text. */
  key?: string;
  relation: ":" | "<" | ">" | "<=" | ">=";
  value: string;
  negated: boolean;
}

const KEYS =
  /^(type|status|priority|ticket_type|tags|subject|description|comment|commenter|cc|submitter|(requester|assignee|group|organization|brand)(_id)?|created|updated|solved|due_date|via|recipient|has_attachment|fieldvalue|external_id|user|name|email|role|phone|notes|details|is_verified|is_suspended|order_by|sort|custom_field_\d+)$/;
const KEYS_NOT_MODELLED =
  /^(form|ticket_form_id|satisfaction|custom_status_id|status_category|support_type)$/;
const TIME_KEYS = /^(created|updated|solved|due_date)$/;
const TOKEN = /(-?)(?:([a-z_\d]+)(<=|>=|[:<>]))?(?:"([^"]*)"?|(\S+))/gi;

export function parseQuery(tx: Tx, query: string): Term[] {
  checkSearchLength(query);
  return [...query.matchAll(TOKEN)].map(([whole, minus, name = "", relation, quoted, bare]) => {
    const key = name.toLowerCase();
    const negated = minus === "-";
    const value = quoted ?? bare ?? "";
    if (KEYS_NOT_MODELLED.test(key)) throw unsupported(`"${key}" in a Zendesk search`);
    if (TIME_KEYS.test(key) && Number.isNaN(startOf(value, tx.now)))
      tx.warn(`"${value}" is not a time that a Zendesk search knows, so "${key}" matched nothing`);
    if (KEYS.test(key)) return { key, relation: relation as Term["relation"], value, negated };
    if (/^(AND|OR|NOT)$/.test(whole))
      tx.warn(`a Zendesk search has no operator ${whole}, so it was looked for as a word`);
    // Anything else with a colon in it, such as a link, is text.
    if (/^[a-z_]+$/.test(key) && !value.startsWith("//"))
      tx.warn(`"${key}" is not a keyword of the Zendesk fake's search, so it was looked for as text`);
    return { relation: ":", value: name ? whole.slice(Number(negated)) : value, negated };
  });
}

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function wordsOf(text: string): string {
  return ` ${wordsIn(text).join(" ")} `;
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

/** `24hours` stands for that long ago. */
function startOf(value: string, now: number): number {
  const [, amount, unit = ""] = /^(\d+)(minute|hour|day|week|month|year)s?$/i.exec(value) ?? [];
  return amount ? now - Number(amount) * (MS_IN[unit.toLowerCase()] ?? 0) : Date.parse(value);
}

/** A date stands for its whole day. */
export function fitsTime(stamp: unknown, { relation, value }: Term, now: number): boolean {
  const start = startOf(value, now);
  const length = /^\d{4}-\d\d-\d\d$/.test(value) ? DAY_MS : 1000;
  return relates(Date.parse(String(stamp)), relation, start, start + length);
}
