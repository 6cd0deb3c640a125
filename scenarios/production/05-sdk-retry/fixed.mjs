// Turns the SDK's retries off, and reads the thread before it sends again.
import { WebClient } from "@slack/web-api";
import { isAnswered, onMention } from "../lib/slack.mjs";

const client = new WebClient(process.env.SLACK_BOT_TOKEN, { retryConfig: { retries: 0 } });

onMention(async (event) => {
  const send = () =>
    client.chat.postMessage({ channel: event.channel, thread_ts: event.ts, text: "It is on its way." });
  await send().catch(async () => (await isAnswered(event)) || send());
});
