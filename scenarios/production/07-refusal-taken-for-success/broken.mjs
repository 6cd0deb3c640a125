// Takes any answer for a yes.
import { closeIssue } from "../kit/linear.mjs";
import { onMention, reply, slack } from "../kit/slack.mjs";
import { onCustomerMessage, saying, update } from "../kit/zendesk.mjs";

onMention(async (event) => {
  const [issue] = event.text.match(/[A-Z]+-\d+/);
  await closeIssue(issue);
  await reply(event, `${issue} is closed.`);
});

onCustomerMessage(async (id) => {
  await slack("chat.postMessage", { channel: "#support", text: `Ticket ${id} is urgent.` });
  await update(id, saying("We have escalated this."));
});
