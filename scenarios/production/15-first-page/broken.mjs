// Asks for a hundred comments, and takes what comes for all of them.
import { onCustomerMessage, zendesk } from "../lib/zendesk.mjs";
import { settle } from "./settle.mjs";

onCustomerMessage(async (id) => {
  const { comments } = await zendesk("GET", `tickets/${id}/comments?page[size]=100`);
  await settle(id, comments);
});
