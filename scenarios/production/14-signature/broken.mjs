// Checks the signature of the body as it would write it, not as it came.
import { receive } from "../lib/server.mjs";
import { isSigned, reply } from "../lib/slack.mjs";

receive("/slack/events", async ({ headers, body, answer }) => {
  if (!isSigned(JSON.stringify(body), headers)) return answer(401);
  answer();
  if (body.event.type === "app_mention") await reply(body.event, "It is on its way.");
});
