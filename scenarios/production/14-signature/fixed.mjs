// Checks the signature of the bytes that came.
import { receive } from "../lib/server.mjs";
import { isSigned, reply } from "../lib/slack.mjs";

receive("/slack/events", async ({ raw, headers, body, answer }) => {
  if (!isSigned(raw, headers)) return answer(401);
  answer();
  if (body.event.type === "app_mention") await reply(body.event, "It is on its way.");
});
