// Tries again when the answer is not a success.
import { createIssue } from "../lib/linear.mjs";
import { getTicket, onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const input = { title: (await getTicket(id)).subject };
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { data } = await createIssue(input);
    if (data?.issueCreate.success) return update(id, publicReply("Our engineers are on it."));
  }
});
