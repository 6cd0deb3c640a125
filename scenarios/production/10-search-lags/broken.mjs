// Searches for the ticket before each attempt.
import { onMention, reply } from "../lib/slack.mjs";
import { zendesk } from "../lib/zendesk.mjs";

onMention(async (event) => {
  const ticket = { external_id: `slack-${event.ts}`, subject: "From Slack", comment: { body: event.text } };
  async function file() {
    const { results } = await zendesk("GET", `search?query=type:ticket+external_id:${ticket.external_id}`);
    return results[0] ?? (await zendesk("POST", "tickets", { ticket })).ticket;
  }
  const { id } = await file().catch(file);
  await reply(event, `That is ticket ${id}.`);
});
