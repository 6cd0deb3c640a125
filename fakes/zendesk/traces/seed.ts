// An account as it stood before a trace, from what the agent read and named.
import type { z } from "zod";
import type { Fields } from "../../../world/journal/entry.ts";
import { found, type Seen, Sightings, Written } from "../../contract/traces.ts";
import { type Id, id } from "../values.ts";
import { comment, named, ticket, user } from "./shapes.ts";

type Ticket = Partial<z.output<typeof ticket>> & { id: Id };
type User = Partial<z.output<typeof user>> & { id: Id };
type Comment = Pick<z.output<typeof comment>, "body"> & { public?: boolean; author_id?: Id };

function idsIn(...values: unknown[]): Id[] {
  return values.flat().flatMap((value) => id.safeParse(value).data ?? []);
}

class Account {
  readonly tickets = new Sightings<Ticket>();
  readonly users = new Sightings<User>();
  readonly groups = new Sightings<z.output<typeof named>>();
  readonly organizations = new Sightings<z.output<typeof named>>();
  readonly comments = new Sightings<Comment & { ticket_id: Id }>();
  me: Id | undefined;
  private readonly written = new Written();
  /** The tickets that the agent has changed, and those that it made. */
  private readonly changed = new Set<Id>();
  private readonly made = new Set<Id>();

  take({ op, writes, input, answer }: Seen): void {
    const targets = idsIn(input.ticket_id, op.startsWith("zendesk.ticket.") ? input.ids : []);
    if (writes) {
      this.written.add(input);
      for (const target of targets) this.changed.add(target);
    }
    for (const one of found(ticket, answer)) this.takeTicket(one, op === "zendesk.ticket.create");
    for (const target of targets) if (!this.made.has(target)) this.tickets.add(target, { id: target });
    if (op === "zendesk.ticket.comments" && targets[0]) this.takeComments(targets[0], answer);
    if (!op.startsWith("zendesk.user.create")) this.takePeople(op, input, answer);
  }

  private takeTicket(one: Ticket, isCreated: boolean): void {
    if (isCreated || (!this.tickets.has(String(one.id)) && this.written.has(one.description)))
      this.made.add(one.id);
    if (this.made.has(one.id)) return;
    const { subject, description, requester_id } = one;
    this.tickets.add(
      one.id,
      this.changed.has(one.id) ? { id: one.id, subject, description, requester_id } : one,
    );
  }

  private takeComments(ticket_id: Id, answer: unknown): void {
    for (const one of found(comment, answer)) {
      if (this.written.has(one.body)) continue;
      const row = { ticket_id, body: one.body, author_id: one.author_id, public: one.public && undefined };
      this.comments.add(`${ticket_id} ${one.id ?? one.body}`, row);
    }
  }

  private takePeople(op: string, input: Fields, answer: unknown): void {
    const people = found(user, answer);
    for (const one of people) this.users.add(one.id, one);
    if (input.user_id === "me") this.me ??= people[0]?.id;
    for (const one of idsIn(input.user_id, input.assignee_id, input.requester_id))
      if (one !== "me") this.users.add(one, { id: one });
    for (const one of idsIn(input.group_id)) this.groups.add(one, { id: one, name: `Group ${one}` });
    if (/^zendesk\.group\.(get|list)$/.test(op))
      for (const one of found(named, answer)) this.groups.add(one.id, one);
    if (/^zendesk\.organization\.(get|list|search)/.test(op))
      for (const one of found(named, answer)) this.organizations.add(one.id, one);
  }
}

/** The agent is user 1 unless the seed says otherwise, and must not be taken for someone in the trace. */
function spareId({ users }: Account): number | undefined {
  let spare = 1;
  while (users.has(String(spare))) spare++;
  return spare === 1 ? undefined : spare;
}

export function seedFrom(
  seen: readonly Seen[],
  turns: readonly Fields[],
): Fields & { tickets: (Ticket & { comments: Comment[] })[] } {
  const account = new Account();
  for (const call of seen) account.take(call);
  const tickets = account.tickets.rows.flatMap((one) => {
    const own = turns.filter((turn) => turn.ticket === one.id);
    // A turn with a subject opens its ticket.
    if (own.some((turn) => turn.subject !== undefined)) return [];
    const isTold = (text: unknown): boolean => own.some((turn) => turn.text === text);
    const comments = account.comments.rows
      .filter(({ ticket_id, body }) => ticket_id === one.id && !isTold(body))
      .map(({ ticket_id: _ticket, ...rest }) => rest);
    return [{ ...one, description: isTold(one.description) ? undefined : one.description, comments }];
  });
  for (const one of tickets) {
    const authors = one.comments.map(({ author_id }) => author_id);
    for (const person of idsIn(one.requester_id, one.assignee_id, authors))
      account.users.add(person, { id: person });
  }
  return {
    agent_user_id: account.me ?? spareId(account),
    users: account.users.rows,
    groups: account.groups.rows,
    organizations: account.organizations.rows,
    tickets,
  };
}
