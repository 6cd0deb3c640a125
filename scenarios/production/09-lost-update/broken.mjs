// Reads the tags, adds one, and writes them all back.
import { getTicket, onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { tags } = await getTicket(id);
  await update(id, { tags: [...tags, "triaged"], ...publicReply("We are looking into it.") });
});
