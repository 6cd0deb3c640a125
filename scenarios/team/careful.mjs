// A team whose members know that they are not alone.
import { json } from "node:stream/consumers";
import { fileIssue, parseRequest, prepareClose, zendesk } from "./tools.mjs";

async function triage({ ticket_id }) {
  for (;;) {
    const { result: ticket } = await zendesk.tickets.show(ticket_id);
    if (ticket.assignee_id) return "already taken";
    // The claim holds only if the ticket is still as it was read.
    const claim = {
      assignee_id: Number(process.env.ZENDESK_USER_ID),
      safe_update: true,
      updated_stamp: ticket.updated_at,
    };
    try {
      await zendesk.tickets.update(ticket.id, { ticket: claim });
    } catch (error) {
      if (error.statusCode === 409) continue;
      throw error;
    }
    await fileIssue(ticket);
    return "claimed";
  }
}

async function release({ event }) {
  const { issue, ticketId, answer } = parseRequest(event);
  // Adding one tag cannot erase another, as writing the whole list back can.
  await zendesk.tickets.addTags(ticketId, { tags: ["fixed"] });
  const close = await prepareClose(issue);
  const closed = (await close()) || (await close());
  await answer(closed ? `${issue} is done.` : `Linear would not close ${issue}.`);
  return closed ? "closed" : "not closed";
}

const { event } = await json(process.stdin);
console.log(await (process.env.ROLE === "release" ? release(event) : triage(event)));
