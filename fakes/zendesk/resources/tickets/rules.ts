// These functions compute a ticket's fields after a write, with the status rules applied. They write no rows.
import type { Table } from "../../../../world/state/table.ts";
import type { Tx } from "../../../../world/transaction.ts";
import { withoutUndefined } from "../../../shared/seeding.ts";
import { recordInvalid } from "../../wire/errors.ts";
import type { Named } from "../common/rows.ts";
import { distinct, type Id } from "../common/values.ts";
import { isMember, isStaff, type PendingUsers, userByEmail } from "../people/directory.ts";
import { groups, isActive, organizations } from "../people/tables.ts";
import { validateSolvable, withCustomValues } from "../ticket-fields/custom-fields.ts";
import { collaboratorsAfter } from "./collaborators.ts";
import { storedFields, type TicketWrite } from "./fields.ts";
import { hasIncidents, statusWithId } from "./format.ts";
import { type Status, type Ticket, tickets } from "./tables.ts";

const MAX_SUBJECT_LENGTH = 255;

function assigneeOf(tx: Tx, { assignee_id, assignee_email }: TicketWrite): Id | null | undefined {
  if (assignee_id !== undefined || assignee_email === undefined) return assignee_id;
  return userByEmail(tx, assignee_email)?.id ?? assignee_email;
}

function statusOf(tx: Tx, ticket: Ticket, { status, custom_status_id }: TicketWrite): Status | undefined {
  if (custom_status_id === undefined) return status;
  const mapped = statusWithId(custom_status_id);
  if (!mapped) throw recordInvalid("custom_status_id", "Custom status: is invalid");
  if (status === ticket.status && mapped !== status)
    tx.warn("a Zendesk write's status and custom_status_id disagreed, and the fake went by status");
  return status ?? mapped;
}

function validatePeople(tx: Tx, ticket: Ticket, next: Ticket, people: PendingUsers): void {
  if (next.requester_id !== ticket.requester_id) {
    const requester = people.user(next.requester_id);
    if (!requester || !isActive(requester)) throw recordInvalid("requester", "Requester: is invalid");
    if (requester.suspended) throw recordInvalid("requester", `Requester: ${requester.name} is suspended.`);
  }
  if (next.assignee_id === null) return;
  if (next.assignee_id === ticket.assignee_id && next.group_id === ticket.group_id) return;
  const assignee = people.user(next.assignee_id);
  if (!isStaff(assignee)) {
    if (next.assignee_id === ticket.assignee_id) return;
    throw recordInvalid("assignee", "Assignee: is not an agent of this account");
  }
  const group = tx.get(groups, String(next.group_id));
  if (group && !isMember(group, assignee))
    tx.warn(
      "a Zendesk ticket's assignee is not in its group: the fake kept both, but Zendesk may refuse or unassign",
    );
}

/** If a seed lists no groups or no organizations, any id of that kind is accepted. */
function validateReferences(tx: Tx, ticket: Ticket, next: Ticket): void {
  const isNew = (field: string): boolean => Boolean(next[field]) && next[field] !== ticket[field];
  const isUnknown = (field: string, table: Table<Named, string>): boolean =>
    isNew(field) && tx.count(table) > 0 && !tx.get(table, String(next[field]));
  if (isUnknown("group_id", groups)) throw recordInvalid("group", "Group: is invalid");
  if (isUnknown("organization_id", organizations))
    throw recordInvalid("organization", "Organization: is invalid");
  if (isNew("problem_id") && tx.get(tickets, String(next.problem_id))?.type !== "problem")
    throw recordInvalid("problem", "Problem: is invalid");
}

function withStatusRules(tx: Tx, ticket: Ticket, requested: Ticket, actor: Id): Ticket {
  const next = { ...requested };
  if (next.status === "new" && ticket.status !== "new") {
    tx.warn("a Zendesk ticket cannot go back to new, so its status was left as it was");
    next.status = ticket.status;
  }
  if (next.status === "solved" && ticket.status !== "solved") {
    validateSolvable(tx, next);
    if (next.assignee_id === null) {
      tx.warn(
        "a Zendesk ticket was solved with no assignee: the fake assigned the caller, but some accounts answer 422",
      );
      next.assignee_id = actor;
    }
    if (hasIncidents(tx, next))
      tx.warn("a Zendesk problem was solved: the fake left its incidents alone, but Zendesk solves them too");
  }
  if (next.status === "new" && next.assignee_id !== null) next.status = "open";
  return next;
}

export function applyWrite(
  tx: Tx,
  ticket: Ticket,
  write: TicketWrite,
  actor: Id,
  people: PendingUsers,
): Ticket {
  const { custom_fields, requester, add_tags = [], remove_tags = [] } = write;
  const sent = Object.entries(write).filter(([field]) => field in storedFields && field !== "custom_fields");
  const merged: Ticket = {
    ...ticket,
    ...withoutUndefined({
      ...Object.fromEntries(sent),
      status: statusOf(tx, ticket, write),
      requester_id: write.requester_id ?? (requester && people.resolveId(requester, "requester")),
      assignee_id: assigneeOf(tx, write),
    }),
    ...collaboratorsAfter(ticket, write, people),
  };
  merged.tags = distinct([...merged.tags, ...add_tags]).filter((tag) => !remove_tags.includes(tag));
  const next = withCustomValues(tx, merged, custom_fields);

  validatePeople(tx, ticket, next, people);
  validateReferences(tx, ticket, next);
  if (ticket.priority !== null && next.priority === null)
    throw recordInvalid("priority", "Priority: cannot be reset");
  if ((write.subject?.length ?? 0) > MAX_SUBJECT_LENGTH)
    tx.warn(
      `a Zendesk subject was over ${MAX_SUBJECT_LENGTH} characters: the fake kept it, but Zendesk may cut it short`,
    );
  return withStatusRules(tx, ticket, next, actor);
}
