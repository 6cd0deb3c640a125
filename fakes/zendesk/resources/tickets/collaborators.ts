// A ticket has collaborators, CCs and followers. How the three lists affect each other is from memory, not verified.
import { isDeepStrictEqual } from "node:util";
import { recordInvalid } from "../../wire/errors.ts";
import { distinct, type Id } from "../common/values.ts";
import { isStaff, type PendingUsers } from "../people/directory.ts";
import type { ListChange, TicketWrite } from "./fields.ts";
import { collaboratorsOf, type Ticket } from "./tables.ts";

type Lists = Pick<Ticket, "collaborator_ids" | "email_cc_ids" | "follower_ids">;

function applyChanges(list: Id[], changes: ListChange[], field: string, people: PendingUsers): Id[] {
  const ids = new Set(list);
  for (const { user_id, user_email: email, user_name: name, action } of changes) {
    const userId = user_id ?? people.resolveId({ name, email }, field, action !== "delete");
    if (action === "delete") ids.delete(userId);
    else ids.add(userId);
  }
  return [...ids];
}

/** Gives the lists after a write, or none if it leaves them alone. Agents follow, and customers are copied. */
export function collaboratorsAfter(ticket: Ticket, write: TicketWrite, people: PendingUsers): Lists {
  // An SDK sends all three lists back, of which the caller has edited at most one.
  const edited = (field: keyof Lists): Id[] | undefined =>
    isDeepStrictEqual(write[field], ticket[field] ?? []) ? undefined : write[field];
  const idsOf = (persons: TicketWrite["collaborators"]): Id[] | undefined =>
    persons?.map((person) => people.resolveId(person, "collaborators"));
  const everyone = idsOf(write.collaborators) ?? edited("collaborator_ids");
  const added = idsOf(write.additional_collaborators);
  const [ccIds, followerIds] = [edited("email_cc_ids"), edited("follower_ids")];
  const { email_ccs = [], followers = [] } = write;
  if (!(everyone || added?.length || ccIds || followerIds || email_ccs.length || followers.length)) return {};

  const all = distinct([...(everyone ?? collaboratorsOf(ticket)), ...(added ?? [])]);
  const follows = (userId: Id): boolean =>
    isStaff(people.user(userId)) && !ticket.email_cc_ids?.includes(userId);
  const copied = ccIds ?? all.filter((userId) => !follows(userId));
  const email_cc_ids = applyChanges(copied, email_ccs, "email_ccs", people);
  const follower_ids = applyChanges(followerIds ?? all.filter(follows), followers, "followers", people);
  const collaborator_ids = distinct([...email_cc_ids, ...follower_ids]);
  if (collaborator_ids.some((userId) => !people.user(userId)))
    throw recordInvalid("collaborators", "Collaborator: is invalid");
  if (follower_ids.some((userId) => !ticket.follower_ids?.includes(userId) && !isStaff(people.user(userId))))
    throw recordInvalid("followers", "Follower: is not an agent of this account");
  return { collaborator_ids, email_cc_ids, follower_ids };
}
