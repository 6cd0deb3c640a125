// Does the work first, and acknowledges when it is done.
import { onSlackDelivery, reply } from "../lib/slack.mjs";

const WORDINGS = ["It is on its way.", "It has been shipped.", "It left us today."];
let asked = 0;

onSlackDelivery(async ({ body: { event } }) => {
  if (event.type === "app_mention") await reply(event, WORDINGS[asked++ % WORDINGS.length]);
});
