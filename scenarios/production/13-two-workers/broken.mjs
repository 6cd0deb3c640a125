// Looks whether the ticket is free, and then takes it.
import { getTicket, onCustomerMessage, publicReply, update, zendesk } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { user: me } = await zendesk("GET", "users/me");
  if ((await getTicket(id)).assignee_id) return;
  await update(id, { assignee_id: me.id });
  await update(id, publicReply("It is on its way."));
});
