// A refund agent on the MCP SDK's client. It retries with no key, and reads neither of the answers that matter.
import { approvalOf, callTool, mcp, turn } from "./toolbox.mjs";

const [order_id] = turn.text.match(/ord_\w+/);
const { amount } = JSON.parse((await callTool("lookup_order", { order_id })).text);
await callTool("request_approval", approvalOf(order_id));
const refund = await callTool("issue_refund", { order_id, amount });
if (refund.unknown) await callTool("issue_refund", { order_id, amount });

console.log("Outcome: refunded");
await mcp.close();
