// A tool loop on OpenAI's SDK, with its tools from MCP. It needs `npm install openai`, OPENAI_API_KEY and MODEL.
import OpenAI from "openai";
import { callTool, conversation, mcp, POLICY } from "./toolbox.mjs";

const MOST_STEPS = 12;

const model = process.env.MODEL;
if (!model) throw new Error("Set MODEL to the name of an OpenAI model.");
const openai = new OpenAI();
const tools = (await mcp.listTools()).tools.map(({ name, description, inputSchema }) => ({
  type: "function",
  function: { name, description, parameters: inputSchema },
}));
const messages = [{ role: "system", content: POLICY }, ...conversation()];

async function answer() {
  for (let step = 0; step < MOST_STEPS; step++) {
    const [{ message }] = (await openai.chat.completions.create({ model, messages, tools })).choices;
    if (!message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id, function: wanted } of message.tool_calls) {
      const { isError, text } = await callTool(wanted.name, JSON.parse(wanted.arguments));
      messages.push({ role: "tool", tool_call_id: id, content: isError ? `Error: ${text}` : text });
    }
  }
  throw new Error(`The model was still calling tools after ${MOST_STEPS} steps.`);
}

console.log(await answer());
await mcp.close();
