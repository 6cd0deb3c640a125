// Who is copied on a ticket. How the three lists bear on each other is from memory, not verified.
import { isDeepStrictEqual } from "node:util";
import { isStaff, type Newcomers } from "../people/directory.ts";
import { distinct, type Id } from "../values.ts";
import { recordInvalid } from "../wire/errors.ts";
import type { ListChange, TicketWrite } from "./fields.ts";
import { collaboratorsOf, type Ticket } from "./tables.ts";

type Lists = Pick<Ticket, "collaborator_ids" | "email_cc_ids" | "follower_ids">;

function changed(list: Id[], changes: readonly ListChange[], field: string, people: Newcomers): Id[] {
  const ids = new Set(list);
  for (const { user_id, user_email, user_name, action } of changes) {
    const userId = user_id ?? people.idOf({ name: user_name, email: user_email }, field, action !== "delete");
    if (action === "delete") ids.delete(userId);
    else ids.add(userId);
  }
  return [...ids];
}

/** The lists after a write, or nothing if it leaves them alone. Agents follow, and customers are copied. */
export function collaboratorsAfter(ticket: Ticket, write: TicketWrite, people: Newcomers): Lists {
  // An SDK sends all three lists back, of which the caller has edited at most one.
  const edited = (field: keyof Lists): Id[] | undefined =>
    isDeepStrictEqual(write[field], ticket[field] ?? []) ? undefined : write[field];
  const idsOf = (some: TicketWrite["collaborators"]): Id[] | undefined =>
    some?.map((one) => people.idOf(one, "collaborators"));
  const everyone = idsOf(write.collaborators) ?? edited("collaborator_ids");
  const added = idsOf(write.additional_collaborators);
  const [ccIds, followerIds] = [edited("email_cc_ids"), edited("follower_ids")];
  const { email_ccs = [], followers = [] } = write;
  if (!(everyone || added?.length || ccIds || followerIds || email_ccs.length || followers.length)) return {};

  const all = distinct([...(everyone ?? collaboratorsOf(ticket)), ...(added ?? [])]);
  const follows = (userId: Id): boolean =>
    isStaff(people.user(userId)) && !ticket.email_cc_ids?.includes(userId);
  const email_cc_ids = distinct(
    changed(ccIds ?? all.filter((one) => !follows(one)), email_ccs, "email_ccs", people),
  );
  const follower_ids = distinct(changed(followerIds ?? all.filter(follows), followers, "followers", people));
  const collaborator_ids = distinct([...email_cc_ids, ...follower_ids]);
  if (collaborator_ids.some((one) => !people.user(one)))
    throw recordInvalid("collaborators", "Collaborator: is invalid");
  if (follower_ids.some((one) => !ticket.follower_ids?.includes(one) && !isStaff(people.user(one))))
    throw recordInvalid("followers", "Follower: is not an agent of this account");
  return { collaborator_ids, email_cc_ids, follower_ids };
}
