// Writes with safe_update, and reads again after a 409.
import { getTicket, onCustomerMessage, publicReply, updateUnlessChanged } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  for (let attempt = 1; attempt <= 3; attempt++) {
    const ticket = await getTicket(id);
    const fields = { tags: [...ticket.tags, "triaged"], ...publicReply("We are looking into it.") };
    if (await updateUnlessChanged(ticket, fields)) return;
  }
});
