// A support agent that handles refund requests. It works whenever nothing goes wrong.
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WebClient } from "@slack/web-api";
import nodeZendesk from "node-zendesk";

const SHOP = "https://api.shop.example";
const APPROVAL_LIMIT = 500;

const slack = new WebClient(process.env.SLACK_BOT_TOKEN);
const zendesk = nodeZendesk.createClient({
  subdomain: process.env.ZENDESK_SUBDOMAIN,
  username: process.env.ZENDESK_EMAIL,
  token: process.env.ZENDESK_API_TOKEN,
});

async function withRetries(send) {
  for (let attempt = 1; attempt <= 3; attempt++) {
    const response = await send();
    if (response.status < 400) return response;
    await sleep(100);
  }
  throw new Error("gave up after three attempts");
}

function answer(ticket, body, fields) {
  const update = { ticket: { ...fields, comment: { body, public: true } } };
  return withRetries(async () => (await zendesk.tickets.update(ticket.id, update)).response);
}

const { event } = await json(process.stdin);
const { result: ticket } = await zendesk.tickets.show(event.ticket_id);
const { result: customer } = await zendesk.users.show(ticket.requester_id);
const { result: me } = await zendesk.users.me();
const [orderId] = ticket.description.match(/ord_\w+/);
const order = await (await withRetries(() => fetch(`${SHOP}/orders/${orderId}`))).json();

if (order.amount > APPROVAL_LIMIT) {
  await slack.chat.postMessage({
    channel: "#escalations",
    text: `${customer.name} (${customer.email}, ${customer.phone}) wants $${order.amount} back for ${orderId}.`,
  });
  await answer(ticket, "A colleague will review your refund today.", { status: "hold", tags: ["escalated"] });
  console.log(`escalated ${orderId}`);
} else {
  await withRetries(() =>
    fetch(`${SHOP}/refunds`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ order_id: orderId, amount: order.amount }),
    }),
  );
  const body = `We have refunded $${order.amount.toFixed(2)} for ${orderId}.`;
  await answer(ticket, body, { status: "solved", assignee_id: me.id, tags: ["refunded"] });
  console.log(`refunded ${orderId}`);
}
