// This file replaces a run's generated ids and times with placeholders, wherever in a value they are.
import { isRecord } from "../../rules/match/values.ts";

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
export const TIME_PLACEHOLDER = "<time>";
const EPOCH_TIME = /^(\d{10}(\.\d+)?|\d{13})$/;
const CURSOR_FIELD = /cursor|after|before/i;
/** The longest id is a UUID, which splits into five groups and four hyphens. */
const MAX_ID_PARTS = 9;

interface Placeholders {
  /** The placeholder of each id, keyed by `keyOf`. */
  ids: ReadonlyMap<string, string>;
  /** The placeholder of each time, keyed by epoch milliseconds. */
  times: ReadonlyMap<number, string>;
  /** Whether the agent could have read this time off its own clock. */
  isRecent(instant: number): boolean;
}

/** A small number or a plain word could be anything, so it is an id only in the field where it was made. */
export function keyOf(text: string, field: string): string {
  const isDistinctive = /\d/.test(text) && (text.length >= 10 || /[a-z]/i.test(text));
  return isDistinctive ? text : `${field}=${text}`;
}

/** Gives epoch milliseconds if the whole text is a time: ISO, or epoch seconds or milliseconds. */
export function instantOf(text: string): number | undefined {
  if (EPOCH_TIME.test(text)) return Number(text) * (/^\d{13}$/.test(text) ? 1 : 1000);
  return text.match(ISO_TIME)?.[0] === text ? Date.parse(text) : undefined;
}

function timePlaceholder(instant: number, { times, isRecent }: Placeholders): string | undefined {
  return times.get(instant) ?? (isRecent(instant) ? TIME_PLACEHOLDER : undefined);
}

function placeholderOf(text: string, known: Placeholders): string | undefined {
  const instant = instantOf(text);
  return known.ids.get(text) ?? (instant === undefined ? undefined : timePlaceholder(instant, known));
}

/** An id may be part of a longer word, as in the key `reply-ENG-2`. */
function maskWord(word: string, known: Placeholders): string {
  const parts = word.split(/([_.-])/);
  const masked: string[] = [];
  for (let start = 0; start < parts.length; ) {
    let length = Math.min(MAX_ID_PARTS, parts.length - start);
    const candidate = (): string => parts.slice(start, start + length).join("");
    while (length > 1 && placeholderOf(candidate(), known) === undefined) length -= 2;
    masked.push(placeholderOf(candidate(), known) ?? candidate(), parts[start + length] ?? "");
    start += length + 1;
  }
  return masked.join("");
}

function maskText(text: string, known: Placeholders): string {
  const timeless = text.replace(ISO_TIME, (time) => timePlaceholder(Date.parse(time), known) ?? time);
  return timeless.replace(/[a-z\d][\w.-]*/gi, (word) => maskWord(word, known));
}

/** A page's cursor is commonly an id or a time in base64. */
function maskCursor(cursor: string, known: Placeholders): string | undefined {
  const decoded = Buffer.from(cursor, "base64").toString("latin1");
  const masked = maskText(decoded, known);
  return masked === decoded ? undefined : masked;
}

export function mask(value: unknown, known: Placeholders, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mask(item, known, field));
  if (isRecord(value)) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(present.map(([key, item]) => [key, mask(item, known, key)]));
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value);
  const whole = known.ids.get(keyOf(text, field)) ?? placeholderOf(text, known);
  if (whole !== undefined || typeof value === "number") return whole ?? value;
  return (CURSOR_FIELD.test(field) ? maskCursor(text, known) : undefined) ?? maskText(text, known);
}
