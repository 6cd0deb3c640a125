// On start, asks Slack whether each unfinished job was done.
import { isAnswered, onMention, reply } from "../lib/slack.mjs";
import { queue } from "./queue.mjs";

async function answer(event) {
  queue.add(event);
  await reply(event, "It is on its way.");
  queue.remove(event);
}

for (const event of queue.left()) {
  if (await isAnswered(event)) queue.remove(event);
  else await answer(event);
}
onMention(answer);
