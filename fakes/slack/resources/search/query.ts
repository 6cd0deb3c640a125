// Slack's search language has words, "phrases", prefix*, modifiers, and `-` before any of them.
import { unsupported } from "../../../../world/failure.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { checkSearchLength } from "../../../shared/search-limit.ts";
import { findChannel, findDirect, isDirect } from "../channels/access.ts";
import { toMicros } from "../ids.ts";
import { readableText } from "../messages/text.ts";
import type { Channel, Message } from "../tables.ts";
import { findUser } from "../users/store.ts";

type Filter = (message: Message, channel: Channel) => boolean;

const DAY_MS = 86_400_000;
const TERM = /(-?)(?:([a-z]+):(?=[^\s/]))?("[^"]*"|\S+)/gi;
const NOT_MODELLED = ["to", "with", "during", "hasmy", "creator", "type"];

/** Slack finds "refunded" for "refund". How far its stemming goes is not documented. */
function stem(word: string): string {
  return word.replace(/(?<=\p{L}{3})(?:ing|ed|e?s|e)$/u, "");
}

function tokenize(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function textFilter(term: string): Filter {
  const isPrefix = term.endsWith("*");
  const normalize: (word: string) => string = isPrefix || term.startsWith('"') ? String : stem;
  const wanted = tokenize(term).map(normalize);
  const phrase = ` ${wanted.join(" ")}${isPrefix ? "" : " "}`;
  return (message) => {
    const words = readableText(message).toLowerCase();
    if (wanted.length === 0) return words.includes(term);
    if (!wanted.every((word) => words.includes(word))) return false;
    return ` ${tokenize(words).map(normalize).join(" ")} `.includes(phrase);
  };
}

/** Reduces "<@U1>", "<#C1|support>", "@mina" and "#support" to the id or the name alone. */
function stripMarkup(value: string): string {
  return (/[>"]$/.test(value) ? value.slice(0, -1).replace(/\|.*/s, "") : value).replace(/^["<]?[@#]?/, "");
}

function userId(tx: Tx, value: string, me: string): string | undefined {
  return value === "me" ? me : findUser(tx, stripMarkup(value))?.id;
}

function channelFilter(tx: Tx, value: string, me: string): Filter {
  const other = userId(tx, value, me);
  const found = findChannel(tx, stripMarkup(value)) ?? (other ? findDirect(tx, me, other) : undefined);
  return (_message, channel) => channel.id === found?.id;
}

/** Days are UTC's, and `before:` and `after:` leave out the day that they name. */
function dayFilter(tx: Tx, modifier: string, value: string): Filter {
  const today = Math.floor(tx.now / DAY_MS);
  const dated = /^\d{4}-\d\d-\d\d$/.test(value) ? Date.parse(value) / DAY_MS : Number.NaN;
  const day = value === "today" ? today : value === "yesterday" ? today - 1 : dated;
  if (Number.isNaN(day)) throw unsupported(`the date in Slack's search term ${modifier}:${value}`);
  const side = ["before", "on", "after"].indexOf(modifier) - 1;
  return ({ ts }) => Math.sign(Math.floor(toMicros(ts) / 1000 / DAY_MS) - day) === side;
}

const FLAG_FILTERS: Record<string, Filter> = {
  "is:thread": (message) => message.thread_ts !== undefined,
  "is:dm": (_message, channel) => isDirect(channel),
  "has:pin": (message) => message.pinned_info !== undefined,
  "has:file": (message) => message.file_ids !== undefined,
  "has:reaction": (message) => Boolean(message.reactions?.length),
  "has:link": (message) => /https?:\/\//.test(`${message.rewritten?.text} ${readableText(message)}`),
};

function termFilter(tx: Tx, modifier: string, value: string, me: string): Filter {
  if (modifier === "in") return channelFilter(tx, value, me);
  if (["before", "on", "after"].includes(modifier)) return dayFilter(tx, modifier, value);
  if (modifier === "from") {
    const author = userId(tx, value, me);
    return ({ user }) => user === author;
  }
  if (modifier === "has" && /^:.+:$/.test(value))
    return ({ reactions = [] }) => reactions.some(({ name }) => `:${name}:` === value);
  const term = modifier ? `${modifier}:${value}` : value;
  const flagFilter = modifier ? FLAG_FILTERS[term] : undefined;
  if (flagFilter) return flagFilter;
  if (["is", "has", ...NOT_MODELLED].includes(modifier) || term === "OR" || term === "NOT")
    throw unsupported(`the term ${term} in a Slack search`);
  return textFilter(term);
}

/** Every term must hold, except that several `in:` or several `from:` are alternatives. */
export function compileQuery(tx: Tx, query: string, me: string): Filter {
  checkSearchLength(query);
  const groups = new Map<string | number, Filter[]>();
  for (const { 1: minus, 2: written = "", 3: value = "", index } of query.matchAll(TERM)) {
    if (value === "AND" || value === "*") continue;
    const modifier = written.toLowerCase();
    const filter = termFilter(tx, modifier, value, me);
    const group = !minus && (modifier === "in" || modifier === "from") ? modifier : index;
    groups.set(group, [...(groups.get(group) ?? []), minus ? (...args) => !filter(...args) : filter]);
  }
  const all = [...groups.values()];
  return (message, channel) => all.every((filters) => filters.some((filter) => filter(message, channel)));
}
