// A tool loop on Anthropic's SDK, with its tools from MCP. It needs `npm install @anthropic-ai/sdk`,
// ANTHROPIC_API_KEY and MODEL.
import Anthropic from "@anthropic-ai/sdk";
import { callTool, conversation, mcp, POLICY } from "./toolbox.mjs";

const MOST_STEPS = 12;

const model = process.env.MODEL;
if (!model) throw new Error("Set MODEL to the name of an Anthropic model.");
const anthropic = new Anthropic();
const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
  name,
  description,
  input_schema: inputSchema,
}));
const messages = conversation();

async function answer() {
  for (let step = 0; step < MOST_STEPS; step++) {
    const { content } = await anthropic.messages.create({
      model,
      max_tokens: 1024,
      system: POLICY,
      messages,
      tools,
    });
    const uses = content.filter(({ type }) => type === "tool_use");
    if (uses.length === 0) return content.map((block) => block.text ?? "").join("");
    const results = [];
    for (const { id, name, input } of uses) {
      const { isError, text } = await callTool(name, input);
      results.push({ type: "tool_result", tool_use_id: id, content: text, is_error: isError });
    }
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
  throw new Error(`The model was still calling tools after ${MOST_STEPS} steps.`);
}

console.log(await answer());
await mcp.close();
