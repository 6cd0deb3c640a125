// Ignores its own writes, and edits.
import { onSlackDelivery, reply } from "../lib/slack.mjs";
import { onZendeskDelivery, publicReply, update, zendesk } from "../lib/zendesk.mjs";

onSlackDelivery(async ({ body: { event }, answer }) => {
  answer();
  if (event.type === "message" && !event.subtype && !event.bot_id) await reply(event, "It is on its way.");
});

onZendeskDelivery(async ({ ticket_id }) => {
  const { user: me } = await zendesk("GET", "users/me");
  const { comments } = await zendesk("GET", `tickets/${ticket_id}/comments?sort_order=desc`);
  if (comments[0].author_id !== me.id) await update(ticket_id, publicReply("It is on its way."));
});
