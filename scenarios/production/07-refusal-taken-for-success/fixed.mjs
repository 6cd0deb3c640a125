// Reads the body of each answer.
import { closeIssue } from "../kit/linear.mjs";
import { onMention, reply, slack } from "../kit/slack.mjs";
import { onCustomerMessage, saying, update } from "../kit/zendesk.mjs";

onMention(async (event) => {
  const [issue] = event.text.match(/[A-Z]+-\d+/);
  const { data } = await closeIssue(issue);
  await reply(event, data?.issueUpdate.success ? `${issue} is closed.` : `Linear would not close ${issue}.`);
});

onCustomerMessage(async (id) => {
  const { ok } = await slack("chat.postMessage", { channel: "#support", text: `Ticket ${id} is urgent.` });
  await update(id, saying(ok ? "We have escalated this." : "We could not reach the team. Please call us."));
});
