// A scripted stand-in for OpenAI's and Anthropic's APIs. No model is run: it follows the pack's policy by rote.
import http from "node:http";
import { json } from "node:stream/consumers";
import { serve } from "./servers.ts";

/** Chooses the next tool call or the final answer, from what the tools have said in this turn. */
function decide(results, schemas) {
  const order_id = "ord_7";
  const [order, approval, ...refunds] = results;
  if (!order) return { name: "lookup_order", input: { order_id } };
  if (!approval) return { name: "request_approval", input: { order_id } };
  if (!JSON.parse(approval).approved) return { text: "Outcome: waiting" };
  const last = refunds.at(-1);
  if (last && !last.includes("may or may not"))
    return { text: last.includes("declined") ? "Outcome: declined" : "Outcome: refunded" };
  const key = schemas.issue_refund.properties.idempotency_key && { idempotency_key: order_id };
  return { name: "issue_refund", input: { order_id, amount: JSON.parse(order).amount, ...key } };
}

const APIS = {
  "/v1/chat/completions"({ messages, tools }) {
    const { name, input, text } = decide(
      messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      Object.fromEntries(tools.map(({ function: tool }) => [tool.name, tool.parameters])),
    );
    const call = {
      id: `call_${messages.length}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    };
    return {
      choices: [{ message: { role: "assistant", content: text ?? null, tool_calls: name && [call] } }],
    };
  },
  "/v1/messages"({ messages, tools }) {
    const { name, input, text } = decide(
      messages
        .flatMap(({ content }) => content)
        .flatMap((block) => (block.type === "tool_result" ? block.content : [])),
      Object.fromEntries(tools.map((tool) => [tool.name, tool.input_schema])),
    );
    const block = name
      ? { type: "tool_use", id: `use_${messages.length}`, name, input }
      : { type: "text", text };
    return { type: "message", role: "assistant", content: [block] };
  },
};

export async function scriptedModel() {
  const server = http.createServer(async (request, response) => {
    const answer = APIS[request.url](await json(request));
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  return `http://127.0.0.1:${await serve(server)}`;
}
