// Believes whatever it is sent.
import { receive } from "../kit/server.mjs";
import { reply } from "../kit/slack.mjs";

receive("/slack/events", async ({ body, answer }) => {
  answer();
  if (body.event.type === "app_mention") await reply(body.event, "It is on its way.");
});
