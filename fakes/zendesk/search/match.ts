// Whether a record fits a search's terms. What each keyword looks at is from memory, not verified.
import type { Table, Tables } from "../../../world/state/table.ts";
import { accountOf, BRAND_ID } from "../account.ts";
import { brands } from "../brands.ts";
import { groupsOf } from "../people/directory.ts";
import { identitiesOf, userDefaults } from "../people/shapes.ts";
import { folded, type Group, groups, organizations, type User, users } from "../people/tables.ts";
import type { Named } from "../rows.ts";
import { customValue } from "../tickets/custom-fields.ts";
import { solvedAt } from "../tickets/history.ts";
import {
  type Comment,
  collaboratorsOf,
  commentsOn,
  PRIORITIES,
  STATUSES,
  type Ticket,
} from "../tickets/tables.ts";
import { fitsTime, hasWords, relates, type Term } from "./query.ts";

export const RANKS: Record<string, readonly unknown[]> = { status: STATUSES, priority: PRIORITIES };

export type Hit =
  | { type: "ticket"; row: Ticket }
  | { type: "user"; row: User }
  | { type: "group"; row: Group }
  | { type: "organization"; row: Named };

/** One term, with its value in lower case, and what it is judged against. */
interface Asked extends Term {
  tables: Tables;
  now: number;
}

function equals(field: unknown, { value }: Asked): boolean {
  const text = folded(field ?? "none");
  return value.endsWith("*")
    ? field !== null && field !== undefined && text.startsWith(value.slice(0, -1))
    : text === value;
}

/** By id, name or email, or as `me` or `none`. */
function refersTo<Kept extends Named>(table: Table<Kept, string>, key: unknown, asked: Asked): boolean {
  const { tables, value } = asked;
  if (key === null || key === undefined) return value === "none";
  if (folded(key) === value || (value === "me" && key === accountOf(tables).agent_user_id)) return true;
  const row = tables.get(table, String(key));
  if (!row || /^\d+$/.test(value)) return false;
  return folded(row.email) === value || hasWords(row.name, value);
}

function fitsRank(ranks: readonly unknown[], field: unknown, asked: Asked): boolean {
  const [rank, wanted] = [ranks.indexOf(field), ranks.indexOf(asked.value)];
  return rank < 0 || wanted < 0 ? equals(field, asked) : relates(rank, asked.relation, wanted, wanted + 1);
}

/** Nothing for a keyword that is not a ticket's own. */
function ticketFits(ticket: Ticket, asked: Asked): boolean | undefined {
  const { key, value, tables, now } = asked;
  const said = (): Comment[] => [...commentsOn(tables, ticket.id)];
  const isPerson = (userId: unknown): boolean => refersTo(users, userId, asked);
  const fitsField = (held: unknown): boolean =>
    [held].flat().some((one) => equals(one, asked) || (one !== null && hasWords(one, value)));
  switch (key) {
    case undefined: {
      const customValues = ticket.custom_fields.map((field) => field.value);
      const fields = [ticket.id, ticket.subject, ...ticket.tags, ...customValues];
      return fields.some((text) => hasWords(text, value)) || said().some(({ body }) => hasWords(body, value));
    }
    case "status":
    case "priority":
      return fitsRank(RANKS[key] ?? [], ticket[key], asked);
    case "ticket_type":
      return equals(ticket.type, asked);
    case "requester":
    case "assignee":
    case "submitter":
      return isPerson(ticket[`${key}_id`]);
    case "cc":
      return collaboratorsOf(ticket).some(isPerson);
    case "commenter":
      return said().some(({ author_id }) => isPerson(author_id));
    case "comment":
      return said().some(({ body }) => hasWords(body, value));
    case "has_attachment":
      return equals(
        said().some((comment) => comment.attachment_ids?.length),
        asked,
      );
    case "solved":
      return fitsTime(solvedAt(tables, ticket), asked, now);
    case "due_date":
      return fitsTime(ticket.due_at, asked, now);
    case "via": {
      const channel = (ticket.via as { channel?: string } | undefined)?.channel ?? "api";
      return channel === value.replace(/^mail$/, "email");
    }
    case "brand":
      return refersTo(brands, ticket.brand_id ?? BRAND_ID, asked);
    case "fieldvalue":
      return ticket.custom_fields.some((field) => fitsField(field.value));
    default:
      if (!key.startsWith("custom_field_")) return undefined;
      return fitsField(customValue(ticket, key.slice("custom_field_".length)));
  }
}

function userFits(user: User, asked: Asked): boolean | undefined {
  const { key, value, tables } = asked;
  const digits = (text: unknown): string => String(text).replace(/\D/g, "");
  switch (key) {
    case undefined:
      // The words of an email would also be found in a longer one, which is somebody else's.
      return /^[^@\s]+@[^@\s]+\.\w+$/.test(value) ? userFits(user, { ...asked, key: "email" }) : undefined;
    case "email":
      if (!user.email) return value === "none";
      return identitiesOf(user, tables).some((row) => row.type === "email" && equals(row.value, asked));
    case "phone":
      return user.phone && digits(value)
        ? digits(user.phone).endsWith(digits(value))
        : equals(user.phone, asked);
    case "user":
      return refersTo(users, user.id, asked);
    case "group":
      return groupsOf(tables, user).some((group) => refersTo(groups, group.id, asked));
    case "is_verified":
    case "is_suspended":
      return equals({ ...userDefaults(user), ...user }[key.slice(3)], asked);
    default:
      return undefined;
  }
}

function anyFits({ type, row }: Hit, asked: Asked): boolean {
  const { key, value } = asked;
  switch (key) {
    case undefined:
      return [row.name, row.email, row.phone, row.notes, row.details].some((text) => hasWords(text, value));
    case "type":
      return type === value;
    case "created":
    case "updated":
      return fitsTime(row[`${key}_at`], asked, asked.now);
    case "tags": {
      const held = (row.tags ?? []) as string[];
      if (value === "none") return held.length === 0;
      return value.split(/[\s,]+/).every((tag) => held.some((one) => equals(one, { ...asked, value: tag })));
    }
    case "group":
    case "organization":
      if (type === "group" || type === key) return false;
      return refersTo(key === "group" ? groups : organizations, row[`${key}_id`], asked);
    case "subject":
    case "description":
    case "name":
    case "notes":
    case "details":
      return hasWords(row[key], value);
    case "external_id":
    case "recipient":
    case "role":
      return equals(row[key], asked);
    default:
      return false;
  }
}

function fits(hit: Hit, asked: Asked): boolean {
  if (hit.type === "ticket") return ticketFits(hit.row, asked) ?? anyFits(hit, asked);
  return (hit.type === "user" ? userFits(hit.row, asked) : undefined) ?? anyFits(hit, asked);
}

/** All terms must hold, except that terms with one key and a colon are alternatives. */
export function matcherFor(terms: readonly Term[], tables: Tables, now: number): (hit: Hit) => boolean {
  const clauses = new Map<unknown, Asked[]>();
  for (const term of terms) {
    const key = term.key?.replace(/(?<!^external)_id$/, "");
    const clause = key !== undefined && term.relation === ":" && !term.negated ? key : term;
    const value = term.value.toLowerCase();
    clauses.set(clause, [...(clauses.get(clause) ?? []), { ...term, key, value, tables, now }]);
  }
  const all = [...clauses.values()];
  return (hit) => all.every((options) => options.some((asked) => fits(hit, asked) !== asked.negated));
}
