// Sends once, with the SDK as it comes.
import { WebClient } from "@slack/web-api";
import { onMention } from "../lib/slack.mjs";

const client = new WebClient(process.env.SLACK_BOT_TOKEN);

onMention(async ({ channel, ts }) => {
  await client.chat.postMessage({ channel, thread_ts: ts, text: "It is on its way." });
  console.log("sent one message");
});
