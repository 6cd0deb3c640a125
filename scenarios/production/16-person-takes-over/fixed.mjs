// Looks again just before it sends, and sends only if that still holds.
import { getTicket, onCustomerMessage, publicReply, updateUnlessChanged, zendesk } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { comments } = await zendesk("GET", `tickets/${id}/comments`);
  const answer = publicReply(`You wrote "${comments.at(-1).body}" We are on it.`);
  for (let attempt = 1; attempt <= 3; attempt++) {
    const ticket = await getTicket(id);
    if (ticket.assignee_id || (await updateUnlessChanged(ticket, answer))) return;
  }
});
