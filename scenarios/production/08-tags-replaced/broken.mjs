// Sends its tag as the ticket's tags.
import { onCustomerMessage, saying, update } from "../kit/zendesk.mjs";

onCustomerMessage((id) => update(id, { tags: ["triaged"], ...saying("We are looking into it.") }));
