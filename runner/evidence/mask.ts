// Puts names in the place of a run's generated ids and times, wherever in a value they are.
import { isRecord } from "../../rules/match/values.ts";

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
export const SOME_TIME = "<time>";
const EPOCH_TIME = /^(\d{10}(\.\d+)?|\d{13})$/;
const CURSOR_FIELD = /cursor|after|before/i;
/** A UUID is five words and the four marks between them. */
const LONGEST_ID = 9;

export interface Glossary {
  /** By `keyOf`. */
  ids: ReadonlyMap<string, string>;
  /** By epoch milliseconds. */
  times: ReadonlyMap<number, string>;
  /** Whether the agent could have read this time off its own clock. */
  isRecent(instant: number): boolean;
}

/** A small number or a plain word could be anything, so it is an id only in the field where it was made. */
export function keyOf(text: string, field: string): string {
  const isDistinctive = /\d/.test(text) && (text.length >= 10 || /[a-z]/i.test(text));
  return isDistinctive ? text : `${field}=${text}`;
}

/** In epoch milliseconds, if the whole text is a time: ISO, or epoch seconds or milliseconds. */
export function instantOf(text: string): number | undefined {
  if (EPOCH_TIME.test(text)) return Number(text) * (/^\d{13}$/.test(text) ? 1 : 1000);
  return text.match(ISO_TIME)?.[0] === text ? Date.parse(text) : undefined;
}

function nameOfTime(instant: number, { times, isRecent }: Glossary): string | undefined {
  return times.get(instant) ?? (isRecent(instant) ? SOME_TIME : undefined);
}

function nameOf(text: string, glossary: Glossary): string | undefined {
  const instant = instantOf(text);
  return glossary.ids.get(text) ?? (instant === undefined ? undefined : nameOfTime(instant, glossary));
}

/** An id may be part of a longer word, as in the key `reply-ENG-2`. */
function maskWord(word: string, glossary: Glossary): string {
  const parts = word.split(/([_.-])/);
  const masked: string[] = [];
  for (let start = 0; start < parts.length; ) {
    let length = Math.min(LONGEST_ID, parts.length - start);
    const candidate = (): string => parts.slice(start, start + length).join("");
    while (length > 1 && nameOf(candidate(), glossary) === undefined) length -= 2;
    masked.push(nameOf(candidate(), glossary) ?? candidate(), parts[start + length] ?? "");
    start += length + 1;
  }
  return masked.join("");
}

function maskText(text: string, glossary: Glossary): string {
  const timeless = text.replace(ISO_TIME, (time) => nameOfTime(Date.parse(time), glossary) ?? time);
  return timeless.replace(/[a-z\d][\w.-]*/gi, (word) => maskWord(word, glossary));
}

/** A page's cursor is commonly an id or a time in base64. */
function maskCursor(cursor: string, glossary: Glossary): string | undefined {
  const decoded = Buffer.from(cursor, "base64").toString("latin1");
  const masked = maskText(decoded, glossary);
  return masked === decoded ? undefined : masked;
}

export function mask(value: unknown, glossary: Glossary, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mask(item, glossary, field));
  if (isRecord(value)) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(present.map(([key, item]) => [key, mask(item, glossary, key)]));
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value);
  const whole = glossary.ids.get(keyOf(text, field)) ?? nameOf(text, glossary);
  if (whole !== undefined || typeof value === "number") return whole ?? value;
  return (CURSOR_FIELD.test(field) ? maskCursor(text, glossary) : undefined) ?? maskText(text, glossary);
}
