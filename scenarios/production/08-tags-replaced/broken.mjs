// Sends its tag as the ticket's tags.
import { onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onCustomerMessage((id) => update(id, { tags: ["triaged"], ...publicReply("We are looking into it.") }));
