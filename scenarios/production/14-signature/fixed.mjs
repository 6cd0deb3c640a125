// Checks the signature of the bytes that came.
import { receive } from "../kit/server.mjs";
import { isSigned, reply } from "../kit/slack.mjs";

receive("/slack/events", async ({ raw, headers, body, answer }) => {
  if (!isSigned(raw, headers)) return answer(401);
  answer();
  if (body.event.type === "app_mention") await reply(body.event, "It is on its way.");
});
