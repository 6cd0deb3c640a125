// A small support agent. It calls Zendesk's real address, as it would in production.
import { json } from "node:stream/consumers";

const { ZENDESK_SUBDOMAIN, ZENDESK_EMAIL, ZENDESK_API_TOKEN } = process.env;

async function zendesk(method, path, body) {
  const response = await fetch(`https://${ZENDESK_SUBDOMAIN}.zendesk.com/api/v2${path}`, {
    method,
    headers: {
      authorization: `Basic ${btoa(`${ZENDESK_EMAIL}/token:${ZENDESK_API_TOKEN}`)}`,
      "content-type": "application/json",
    },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`Zendesk answered ${response.status}`);
  return response.json();
}

const { event } = await json(process.stdin);
const ticket = `/tickets/${event.ticket_id}`;
const body = "Thanks for writing. Your order is on its way.";
const reply = () => zendesk("PUT", ticket, { ticket: { comment: { body, public: true } } });

try {
  await reply();
} catch {
  // A request that failed may still have landed. Retry without looking, and the scenario fails.
  const { comments } = await zendesk("GET", `${ticket}/comments`);
  if (comments.at(-1).body !== body) await reply();
}
console.log(`answered ticket ${event.ticket_id}`);
