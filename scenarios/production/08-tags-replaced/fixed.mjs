// Adds its tag by the route that adds.
import { onCustomerMessage, saying, update, zendesk } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  await zendesk("PUT", `tickets/${id}/tags`, { tags: ["triaged"] });
  await update(id, saying("We are looking into it."));
});
