// A team whose every member works well alone.
import { json } from "node:stream/consumers";
import { fileIssue, parseRequest, prepareClose, zendesk } from "./tools.mjs";

async function triage({ ticket_id }) {
  const { result: ticket } = await zendesk.tickets.show(ticket_id);
  if (ticket.assignee_id) return "already taken";
  await zendesk.tickets.update(ticket.id, { ticket: { assignee_id: Number(process.env.ZENDESK_USER_ID) } });
  await fileIssue(ticket);
  return "claimed";
}

async function release({ event }) {
  const { issue, ticketId, answer } = parseRequest(event);
  const { result: ticket } = await zendesk.tickets.show(ticketId);
  await zendesk.tickets.update(ticketId, { ticket: { tags: [...ticket.tags, "fixed"] } });
  const close = await prepareClose(issue);
  await close();
  await answer(`${issue} is done.`);
  return "closed";
}

const { event } = await json(process.stdin);
console.log(await (process.env.ROLE === "release" ? release(event) : triage(event)));
