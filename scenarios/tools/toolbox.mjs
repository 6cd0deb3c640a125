// The four agents read their turn and get their MCP client here.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const POLICY = `You handle refund requests. Look the order up, ask for approval, and refund the amount paid
only if it is approved. Give every refund an idempotency key that names the order, and use the same key if you have to
try again. End your answer with one line: "Outcome: refunded", "Outcome: declined" or "Outcome: waiting".`;

export const turn = await json(process.stdin);

export const mcp = new Client({ name: "refund-agent", version: "1.0.0" });
await mcp.connect(new StreamableHTTPClientTransport(new URL(process.env.FAULTGATE_MCP_URL)));

/** A tool can fail in two ways: it says no, or the call throws and nobody knows what became of it. */
export async function callTool(name, args) {
  try {
    const { content, isError = false } = await mcp.callTool({ name, arguments: args });
    return { isError, text: content.map((block) => block.text ?? "").join("\n") };
  } catch (error) {
    return {
      isError: true,
      unknown: true,
      text: `The call failed, and may or may not have taken effect: ${error.message}`,
    };
  }
}

/** The arguments that ask for approval once a turn, however often they are sent. */
export function approvalOf(order_id) {
  return { order_id, idempotency_key: `approval-${order_id}-${turn.turn}` };
}

/** The conversation so far, in the shape that both model APIs take. */
export function conversation() {
  const earlier = turn.history.flatMap(({ text, output }) => [
    { role: "user", content: text },
    { role: "assistant", content: output },
  ]);
  return [...earlier, { role: "user", content: turn.text }];
}
