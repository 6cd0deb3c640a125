// Looks whether the ticket is free when it begins.
import { getTicket, onCustomerMessage, saying, update, zendesk } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  if ((await getTicket(id)).assignee_id) return;
  const { comments } = await zendesk("GET", `tickets/${id}/comments`);
  await update(id, saying(`You wrote "${comments.at(-1).body}" We are on it.`));
});
