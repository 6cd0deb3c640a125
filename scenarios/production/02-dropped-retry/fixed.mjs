// Drops only what it has seen.
import { onSlackDelivery, reply } from "../lib/slack.mjs";

const seen = new Set();

onSlackDelivery(async ({ body: { event, event_id }, answer }) => {
  answer();
  if (event.type !== "app_mention" || seen.has(event_id)) return;
  seen.add(event_id);
  await reply(event, "It is on its way.");
});
