import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { CLI, folder, userEnv } from "./cli.ts";

/** Connects an MCP client to the server that `faultgate` with these arguments starts on stdio. Close it when done. */
export async function stdioClient(args, { cwd = folder(), env = {} } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, ...args],
    cwd,
    env: userEnv(env),
    stderr: "pipe",
  });
  const said = { stderr: "" };
  transport.stderr.on("data", (text) => (said.stderr += text));
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  return { client, said };
}

/** Connects an MCP client over Streamable HTTP, until the test ends. */
export async function httpClient(url, headers = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return client;
}

/** Gives a tool's result, parsed if it is JSON, and throws its error. */
export async function use(client, name, args = {}, options = undefined) {
  const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
  if (isError) throw new Error(content[0].text);
  return /^[[{]/.test(content[0].text) ? JSON.parse(content[0].text) : content[0].text;
}
