// Answers whatever was said last, whoever said it.
import { onSlackDelivery, reply } from "../lib/slack.mjs";
import { onZendeskDelivery, publicReply, update } from "../lib/zendesk.mjs";

onSlackDelivery(async ({ body: { event }, answer }) => {
  answer();
  if (event.type === "message" && !event.subtype) await reply(event, "It is on its way.");
});

onZendeskDelivery(({ ticket_id }) => update(ticket_id, publicReply("It is on its way.")));
