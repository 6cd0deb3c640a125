// Takes the ticket only if nobody has written to it since it looked.
import {
  getTicket,
  onCustomerMessage,
  publicReply,
  update,
  updateUnlessChanged,
  zendesk,
} from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { user: me } = await zendesk("GET", "users/me");
  const ticket = await getTicket(id);
  if (ticket.assignee_id || !(await updateUnlessChanged(ticket, { assignee_id: me.id }))) return;
  await update(id, publicReply("It is on its way."));
});
