// Believes whatever it is sent.
import { receive } from "../lib/server.mjs";
import { reply } from "../lib/slack.mjs";

receive("/slack/events", async ({ body, answer }) => {
  answer();
  if (body.event.type === "app_mention") await reply(body.event, "It is on its way.");
});
