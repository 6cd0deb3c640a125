// On start, sends whatever is not marked as sent.
import { onMention, reply } from "../lib/slack.mjs";
import { queue } from "./queue.mjs";

async function answer(event) {
  queue.add(event);
  await reply(event, "It is on its way.");
  queue.remove(event);
}

for (const event of queue.left()) await answer(event);
onMention(answer);
