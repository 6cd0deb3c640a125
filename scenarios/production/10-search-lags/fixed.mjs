// Sends the same Idempotency-Key with each attempt.
import { onMention, reply } from "../lib/slack.mjs";
import { zendesk } from "../lib/zendesk.mjs";

onMention(async (event) => {
  const ticket = { subject: "From Slack", comment: { body: event.text } };
  const key = { "idempotency-key": `slack-${event.channel}-${event.ts}` };
  const file = async () => (await zendesk("POST", "tickets", { ticket }, key)).ticket;
  const { id } = await file().catch(file);
  await reply(event, `That is ticket ${id}.`);
});
