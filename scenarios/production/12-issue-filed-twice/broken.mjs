// Tries again when the answer is not a success.
import { createIssue } from "../kit/linear.mjs";
import { getTicket, onCustomerMessage, saying, update } from "../kit/zendesk.mjs";

onCustomerMessage(async (id) => {
  const input = { title: (await getTicket(id)).subject };
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { data } = await createIssue(input);
    if (data?.issueCreate.success) return update(id, saying("Our engineers are on it."));
  }
});
