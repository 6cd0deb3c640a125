// Looks again just before it sends, and sends only if that still holds.
import { getTicket, onCustomerMessage, saying, updateUnlessChanged, zendesk } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { comments } = await zendesk("GET", `tickets/${id}/comments`);
  const answer = saying(`You wrote "${comments.at(-1).body}" We are on it.`);
  for (let attempt = 1; attempt <= 3; attempt++) {
    const ticket = await getTicket(id);
    if (ticket.assignee_id || (await updateUnlessChanged(ticket, answer))) return;
  }
});
