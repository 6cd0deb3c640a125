// Slack's search language: words, "phrases", prefix*, modifiers, and `-` before any of them.

import { unsupported } from "../../world/failure.ts";
import type { Tx } from "../../world/transaction.ts";
import { checkSearchLength } from "../shared/search-limit.ts";
import { findChannel, findDirect, isDirect } from "./access.ts";
import { findUser } from "./people.ts";
import { type Channel, type Message, micros } from "./tables.ts";
import { wordsOf } from "./words.ts";

type Test = (message: Message, channel: Channel) => boolean;

const DAY_MS = 86_400_000;
const TERM = /(-?)(?:([a-z]+):(?=[^\s/]))?("[^"]*"|\S+)/gi;
const NOT_MODELLED = ["to", "with", "during", "hasmy", "creator", "type"];

/** Slack finds "refunded" for "refund". How far its stemming goes is not documented. */
function stem(word: string): string {
  return word.replace(/(?<=\p{L}{3})(?:ing|ed|e?s|e)$/u, "");
}

function tokensOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function textTest(term: string): Test {
  const isPrefix = term.endsWith("*");
  const form = isPrefix || term.startsWith('"') ? String : stem;
  const wanted = tokensOf(term).map((word) => form(word));
  const phrase = ` ${wanted.join(" ")}${isPrefix ? "" : " "}`;
  return (message) => {
    const words = wordsOf(message).toLowerCase();
    if (wanted.length === 0) return words.includes(term);
    if (!wanted.every((word) => words.includes(word))) return false;
    return ` ${tokensOf(words)
      .map((word) => form(word))
      .join(" ")} `.includes(phrase);
  };
}

/** "<@U1>", "<#C1|support>", "@mina" and "#support" give the id or the name alone. */
function bare(value: string): string {
  return (/[>"]$/.test(value) ? value.slice(0, -1).replace(/\|.*/s, "") : value).replace(/^["<]?[@#]?/, "");
}

function userId(tx: Tx, value: string, me: string): string | undefined {
  return value === "me" ? me : findUser(tx, bare(value))?.id;
}

function placeTest(tx: Tx, value: string, me: string): Test {
  const other = userId(tx, value, me);
  const found = findChannel(tx, bare(value)) ?? (other ? findDirect(tx, me, other) : undefined);
  return (_message, channel) => channel.id === found?.id;
}

/** Days are UTC's, and `before:` and `after:` leave out the day that they name. */
function dayTest(tx: Tx, modifier: string, value: string): Test {
  const today = Math.floor(tx.now / DAY_MS);
  const dated = /^\d{4}-\d\d-\d\d$/.test(value) ? Date.parse(value) / DAY_MS : Number.NaN;
  const day = value === "today" ? today : value === "yesterday" ? today - 1 : dated;
  if (Number.isNaN(day)) throw unsupported(`the date in Slack's search term ${modifier}:${value}`);
  const side = ["before", "on", "after"].indexOf(modifier) - 1;
  return ({ ts }) => Math.sign(Math.floor(micros(ts) / 1000 / DAY_MS) - day) === side;
}

const TRAITS: Record<string, Test> = {
  "is:thread": (message) => message.thread_ts !== undefined,
  "is:dm": (_message, channel) => isDirect(channel),
  "has:pin": (message) => message.pinned_info !== undefined,
  "has:file": (message) => message.file_ids !== undefined,
  "has:reaction": (message) => Boolean(message.reactions?.length),
  "has:link": (message) => /https?:\/\//.test(`${message.rewritten?.text} ${wordsOf(message)}`),
};

function termTest(tx: Tx, modifier: string, value: string, me: string): Test {
  if (modifier === "in") return placeTest(tx, value, me);
  if (["before", "on", "after"].includes(modifier)) return dayTest(tx, modifier, value);
  if (modifier === "from") {
    const author = userId(tx, value, me);
    return ({ user }) => user === author;
  }
  if (modifier === "has" && /^:.+:$/.test(value))
    return ({ reactions = [] }) => reactions.some(({ name }) => `:${name}:` === value);
  const term = modifier ? `${modifier}:${value}` : value;
  const trait = modifier ? TRAITS[term] : undefined;
  if (trait) return trait;
  if (["is", "has", ...NOT_MODELLED].includes(modifier) || term === "OR" || term === "NOT")
    throw unsupported(`the term ${term} in a Slack search`);
  return textTest(term);
}

/** Every term must hold, except that several `in:` or several `from:` are alternatives. */
export function compileQuery(tx: Tx, query: string, me: string): Test {
  checkSearchLength(query);
  const groups = new Map<string | number, Test[]>();
  for (const { 1: minus, 2: written = "", 3: value = "", index } of query.matchAll(TERM)) {
    if (value === "AND" || value === "*") continue;
    const modifier = written.toLowerCase();
    const test = termTest(tx, modifier, value, me);
    const group = !minus && (modifier === "in" || modifier === "from") ? modifier : index;
    groups.set(group, [...(groups.get(group) ?? []), minus ? (...about) => !test(...about) : test]);
  }
  const all = [...groups.values()];
  return (message, channel) => all.every((tests) => tests.some((test) => test(message, channel)));
}
