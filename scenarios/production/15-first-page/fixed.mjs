// Follows the cursor to the end.
import { onCustomerMessage, zendesk } from "../lib/zendesk.mjs";
import { settle } from "./settle.mjs";

onCustomerMessage(async (id) => {
  const comments = [];
  for (let next = `tickets/${id}/comments?page[size]=100`; next; ) {
    const page = await zendesk("GET", next);
    comments.push(...page.comments);
    next = page.meta.has_more && page.links.next;
  }
  await settle(id, comments);
});
