// Tells messages apart by channel and ts.
import { onSlackDelivery, reply } from "../lib/slack.mjs";

const seen = new Set();

onSlackDelivery(async ({ body: { event }, answer }) => {
  answer();
  const key = `${event.channel} ${event.ts}`;
  if (event.bot_id || event.subtype || seen.has(key)) return;
  seen.add(key);
  await reply(event, "It is on its way.");
});
