// Looks whether the ticket is free when it begins.
import { getTicket, onCustomerMessage, publicReply, update, zendesk } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  if ((await getTicket(id)).assignee_id) return;
  const { comments } = await zendesk("GET", `tickets/${id}/comments`);
  await update(id, publicReply(`You wrote "${comments.at(-1).body}" We are on it.`));
});
