// Reads the body of each answer.
import { closeIssue } from "../lib/linear.mjs";
import { onMention, reply, slack } from "../lib/slack.mjs";
import { onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onMention(async (event) => {
  const [issue] = event.text.match(/[A-Z]+-\d+/);
  const { data } = await closeIssue(issue);
  await reply(event, data?.issueUpdate.success ? `${issue} is closed.` : `Linear would not close ${issue}.`);
});

onCustomerMessage(async (id) => {
  const { ok } = await slack("chat.postMessage", { channel: "#support", text: `Ticket ${id} is urgent.` });
  await update(
    id,
    publicReply(ok ? "We have escalated this." : "We could not reach the team. Please call us."),
  );
});
