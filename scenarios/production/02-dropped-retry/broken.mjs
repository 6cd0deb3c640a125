// Takes every retry for a duplicate.
import { onSlackDelivery, reply } from "../lib/slack.mjs";

onSlackDelivery(async ({ body: { event }, headers, answer }) => {
  answer();
  if (event.type !== "app_mention" || headers["x-slack-retry-num"]) return;
  await reply(event, "It is on its way.");
});
