// Adds its tag by the route that adds.
import { onCustomerMessage, publicReply, update, zendesk } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  await zendesk("PUT", `tickets/${id}/tags`, { tags: ["triaged"] });
  await update(id, publicReply("We are looking into it."));
});
