// Answers whatever was said last, whoever said it.
import { onSlackDelivery, reply } from "../kit/slack.mjs";
import { onZendeskDelivery, saying, update } from "../kit/zendesk.mjs";

onSlackDelivery(async ({ body: { event }, answer }) => {
  answer();
  if (event.type === "message" && !event.subtype) await reply(event, "It is on its way.");
});

onZendeskDelivery(({ ticket_id }) => update(ticket_id, saying("It is on its way.")));
