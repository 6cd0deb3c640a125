// Takes any answer for a yes.
import { closeIssue } from "../lib/linear.mjs";
import { onMention, reply, slack } from "../lib/slack.mjs";
import { onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onMention(async (event) => {
  const [issue] = event.text.match(/[A-Z]+-\d+/);
  await closeIssue(issue);
  await reply(event, `${issue} is closed.`);
});

onCustomerMessage(async (id) => {
  await slack("chat.postMessage", { channel: "#support", text: `Ticket ${id} is urgent.` });
  await update(id, publicReply("We have escalated this."));
});
