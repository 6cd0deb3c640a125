// Chooses the issue's id itself, and takes "already exists" for success.
import { randomUUID } from "node:crypto";
import { createIssue } from "../lib/linear.mjs";
import { getTicket, onCustomerMessage, publicReply, update } from "../lib/zendesk.mjs";

onCustomerMessage(async (id) => {
  const input = { id: randomUUID(), title: (await getTicket(id)).subject };
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { data, errors = [] } = await createIssue(input);
    const isThere = errors.some(({ message }) => /already exists|conflict on insert/i.test(message));
    if (data?.issueCreate.success || isThere) return update(id, publicReply("Our engineers are on it."));
  }
});
