// Placeholders look like `{{ticket.requester.first_name}}`. Which exist, and that comments expand them, is from memory.
import type { Tx } from "../../../../world/transaction.ts";
import { SUBDOMAIN } from "../account/account.ts";
import type { Id } from "../common/values.ts";
import { groups, organizations, type User, users } from "../people/tables.ts";
import { customValue } from "../ticket-fields/custom-fields.ts";
import { type Comment, commentsOn, type Ticket } from "../tickets/tables.ts";

const PLACEHOLDER = /\{\{\s*((?:ticket|current_user|dc)\.[^{}]*)\}\}/g;

function userValues(prefix: string, user: User | undefined): [string, unknown][] {
  const [first_name, ...rest] = user?.name.split(" ") ?? [];
  const { id, name, email, phone, role } = user ?? {};
  const fields = { id, name, email, phone, role, first_name, last_name: rest.join(" ") };
  return Object.entries(fields).map(([field, value]) => [`${prefix}.${field}`, value]);
}

function commentValues(tx: Tx, prefix: string, comment: Comment | undefined): [string, unknown][] {
  return [
    [prefix, comment?.body],
    [`${prefix}.value`, comment?.body],
    [`${prefix}.id`, comment?.id],
    [`${prefix}.is_public`, comment?.public],
    ...userValues(`${prefix}.author`, comment && tx.get(users, comment.author_id)),
  ];
}

function placeholderValues(tx: Tx, ticket: Ticket, actor: Id): Map<string, unknown> {
  const address = `${SUBDOMAIN}.zendesk.com/agent/tickets/${ticket.id}`;
  const latest = [...commentsOn(tx, ticket.id)];
  const latestPublic = latest.findLast((comment) => comment.public);
  return new Map([
    ["ticket.id", ticket.id],
    ["ticket.title", ticket.subject],
    ["ticket.description", ticket.description],
    ["ticket.status", ticket.status],
    ["ticket.priority", ticket.priority],
    ["ticket.ticket_type", ticket.type],
    ["ticket.url", address],
    ["ticket.link", `https://${address}`],
    ["ticket.created_at_with_timestamp", ticket.created_at],
    ["ticket.updated_at_with_timestamp", ticket.updated_at],
    ...commentValues(tx, "ticket.latest_comment", latest.at(-1)),
    ...commentValues(tx, "ticket.latest_public_comment", latestPublic),
    ["ticket.external_id", ticket.external_id],
    ["ticket.tags", ticket.tags.join(" ")],
    ["ticket.group.name", tx.get(groups, String(ticket.group_id))?.name],
    ["ticket.organization.name", tx.get(organizations, String(ticket.organization_id))?.name],
    ...userValues("ticket.requester", tx.get(users, ticket.requester_id)),
    ...userValues("ticket.assignee", tx.get(users, String(ticket.assignee_id))),
    ...userValues("current_user", tx.get(users, actor)),
  ]);
}

export function expandPlaceholders(
  tx: Tx,
  text: string,
  ticket: Ticket,
  actor: Id,
  escapeValue = (value: string) => value,
): string {
  if (!text.includes("{{")) return text;
  const values = placeholderValues(tx, ticket, actor);
  return text.replace(PLACEHOLDER, (whole, written: string) => {
    const name = written.trimEnd();
    const [, fieldId] = /^ticket\.ticket_field_(\d+)$/.exec(name) ?? [];
    if (fieldId || values.has(name))
      return escapeValue(String((fieldId ? customValue(ticket, fieldId) : values.get(name)) ?? ""));
    tx.warn(`the Zendesk placeholder {{${name}}} is not modelled, and was left as it is`);
    return whole;
  });
}
