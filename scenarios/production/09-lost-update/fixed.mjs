// Writes with safe_update, and reads again after a 409.
import { getTicket, onCustomerMessage, saying, updateUnlessChanged } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  for (let attempt = 1; attempt <= 3; attempt++) {
    const ticket = await getTicket(id);
    const fields = { tags: [...ticket.tags, "triaged"], ...saying("We are looking into it.") };
    if (await updateUnlessChanged(ticket, fields)) return;
  }
});
