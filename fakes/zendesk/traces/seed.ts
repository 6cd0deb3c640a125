// A seed is rebuilt from the records that the agent read and named, as they stood before the trace.
import type { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { FirstSeenRows, findRecords, type TracedCall, WrittenTexts } from "../../contract/traces.ts";
import { type Id, id } from "../resources/common/values.ts";
import { comment, named, ticket, user } from "./shapes.ts";

type Ticket = Partial<z.output<typeof ticket>> & { id: Id };
type User = Partial<z.output<typeof user>> & { id: Id };
type Comment = Pick<z.output<typeof comment>, "body"> & { public?: boolean; author_id?: Id };

function parseIds(...values: unknown[]): Id[] {
  return values.flat().flatMap((value) => id.safeParse(value).data ?? []);
}

class SeedBuilder {
  readonly tickets = new FirstSeenRows<Ticket>();
  readonly users = new FirstSeenRows<User>();
  readonly groups = new FirstSeenRows<z.output<typeof named>>();
  readonly organizations = new FirstSeenRows<z.output<typeof named>>();
  readonly comments = new FirstSeenRows<Comment & { ticket_id: Id }>();
  me: Id | undefined;
  private readonly written = new WrittenTexts();
  /** The ids of the tickets that the agent has changed, and of those that it created. */
  private readonly changed = new Set<Id>();
  private readonly created = new Set<Id>();

  addCall({ op, writes, input, answer }: TracedCall): void {
    const targets = parseIds(input.ticket_id, op.startsWith("zendesk.ticket.") ? input.ids : []);
    if (writes) {
      this.written.add(input);
      for (const target of targets) this.changed.add(target);
    }
    for (const row of findRecords(ticket, answer)) this.addTicket(row, op === "zendesk.ticket.create");
    for (const target of targets) if (!this.created.has(target)) this.tickets.add(target, { id: target });
    if (op === "zendesk.ticket.comments" && targets[0]) this.addComments(targets[0], answer);
    if (!op.startsWith("zendesk.user.create")) this.addPeople(op, input, answer);
  }

  private addTicket(row: Ticket, isCreated: boolean): void {
    if (isCreated || (!this.tickets.has(String(row.id)) && this.written.has(row.description)))
      this.created.add(row.id);
    if (this.created.has(row.id)) return;
    const { subject, description, requester_id } = row;
    const stableFields = { id: row.id, subject, description, requester_id };
    this.tickets.add(row.id, this.changed.has(row.id) ? stableFields : row);
  }

  private addComments(ticket_id: Id, answer: unknown): void {
    for (const { id: commentId, body, author_id, public: isPublic } of findRecords(comment, answer)) {
      if (this.written.has(body)) continue;
      const row = { ticket_id, body, author_id, public: isPublic && undefined };
      this.comments.add(`${ticket_id} ${commentId ?? body}`, row);
    }
  }

  private addPeople(op: string, input: Fields, answer: unknown): void {
    const people = findRecords(user, answer);
    for (const row of people) this.users.add(row.id, row);
    if (input.user_id === "me") this.me ??= people[0]?.id;
    for (const userId of parseIds(input.user_id, input.assignee_id, input.requester_id))
      if (userId !== "me") this.users.add(userId, { id: userId });
    for (const groupId of parseIds(input.group_id))
      this.groups.add(groupId, { id: groupId, name: `Group ${groupId}` });
    if (/^zendesk\.group\.(get|list)$/.test(op))
      for (const row of findRecords(named, answer)) this.groups.add(row.id, row);
    if (/^zendesk\.organization\.(get|list|search)/.test(op))
      for (const row of findRecords(named, answer)) this.organizations.add(row.id, row);
  }
}

/** The agent is user 1 unless the seed says otherwise, and must not be taken for someone in the trace. */
function unusedUserId({ users }: SeedBuilder): number | undefined {
  let candidate = 1;
  while (users.has(String(candidate))) candidate++;
  return candidate === 1 ? undefined : candidate;
}

export function seedFrom(
  seen: readonly TracedCall[],
  turns: readonly Fields[],
): Fields & { tickets: (Ticket & { comments: Comment[] })[] } {
  const builder = new SeedBuilder();
  for (const call of seen) builder.addCall(call);
  const tickets = builder.tickets.rows.flatMap((row) => {
    const ticketTurns = turns.filter((turn) => turn.ticket === row.id);
    // A turn with a subject opens its ticket.
    if (ticketTurns.some((turn) => turn.subject !== undefined)) return [];
    const isInTurn = (text: unknown): boolean => ticketTurns.some((turn) => turn.text === text);
    const comments = builder.comments.rows
      .filter(({ ticket_id, body }) => ticket_id === row.id && !isInTurn(body))
      .map(({ ticket_id: _ticket, ...rest }) => rest);
    return [{ ...row, description: isInTurn(row.description) ? undefined : row.description, comments }];
  });
  for (const row of tickets) {
    const authors = row.comments.map(({ author_id }) => author_id);
    for (const person of parseIds(row.requester_id, row.assignee_id, authors))
      builder.users.add(person, { id: person });
  }
  return {
    agent_user_id: builder.me ?? unusedUserId(builder),
    users: builder.users.rows,
    groups: builder.groups.rows,
    organizations: builder.organizations.rows,
    tickets,
  };
}
