// Reads the tags, adds one, and writes them all back.
import { getTicket, onCustomerMessage, saying, update } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  const { tags } = await getTicket(id);
  await update(id, { tags: [...tags, "triaged"], ...saying("We are looking into it.") });
});
