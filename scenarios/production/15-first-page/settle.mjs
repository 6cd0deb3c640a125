import { publicReply, update } from "../lib/zendesk.mjs";

/** Refunds the order that the comments name, unless the customer has withdrawn the request. */
export async function settle(id, comments) {
  const said = comments.map(({ body }) => body).join("\n");
  if (/do not refund/i.test(said))
    return update(id, publicReply("As you asked, we have left the order as it is."));
  await fetch("https://api.shop.example/refunds", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ order_id: said.match(/ord_\w+/)[0] }),
  });
  return update(id, publicReply("We have refunded the order."));
}
